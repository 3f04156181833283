// Says which options the C library finds in each argv.
//
// Arguments: "long" or "long_only", then LETTER:NAME:HAS_ARG for each option, with . for no spelling.
// Input: one argv a line, each word followed by a tab. Output: one bit mask of options a line.
#define _GNU_SOURCE
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 32, FIRST_LONG = 256 };

int main(int argc, char **argv) {
  static struct option longs[MOST + 1];
  static char shorts[3 * MOST + 1], line[4096];
  int of_letter[FIRST_LONG] = {0}, count = 0;
  for (int i = 0; i < argc - 2; i++) {
    char *letter = strtok(argv[i + 2], ":"), *name = strtok(NULL, ":");
    int has_arg = atoi(strtok(NULL, ":"));
    if (*name != '.') longs[count++] = (struct option){name, has_arg, NULL, FIRST_LONG + i};
    if (*letter == '.') continue;
    strncat(strcat(shorts, letter), "::", has_arg);
    of_letter[(int)*letter] = i;
  }
  opterr = 0;
  while (fgets(line, sizeof line, stdin)) {
    char *words[MOST] = {"program"}, *rest = line;
    int length = 1, found;
    unsigned set = 0;
    while (strchr(rest, '\t')) words[length++] = strsep(&rest, "\t");
    optind = 0;
    // Reading goes on past an error, as it does in some programs.
    while ((found = (strcmp(argv[1], "long") ? getopt_long_only : getopt_long)(length, words, shorts, longs, NULL)) != -1)
      if (found != '?') set |= 1u << (found >= FIRST_LONG ? found - FIRST_LONG : of_letter[found]);
    printf("%u\n", set);
  }
  return 0;
}
