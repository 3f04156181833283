// want: getopt_long -a,--all --depth= -z
#include <getopt.h>
#include <stdio.h>

__attribute__((noinline)) int next_option(const struct option *table, int count, char **words, const char *letters) {
    fflush(stdout);
    return getopt_long_only(count, words, letters, table, NULL);
}

__attribute__((noinline)) void configure(int argc, char **argv) {
    static const struct option options[] = {{"all", 0, 0, 'a'}, {"depth", 1, 0, 'd'}, {0}};
    while (next_option(options, argc, argv, "az") != -1)
        puts("option");
}

int main(int argc, char **argv) {
    configure(argc, argv);
    return 0;
}
