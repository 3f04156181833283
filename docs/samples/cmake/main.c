#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "expression.h"

static const struct option options[] = {
    {"expr", required_argument, NULL, 'e'},
    {"digits", required_argument, NULL, 'd'},
    {NULL, 0, NULL, 0},
};

int main(int argc, char **argv) {
    const char *text = "";
    int digits = 6, key;
    double result;
    while ((key = getopt_long(argc, argv, "e:d:", options, NULL)) != -1) {
        switch (key) {
        case 'e': text = optarg; break;
        case 'd': digits = atoi(optarg); break;
        default: return 2;
        }
    }
    if (!evaluate(text, &result)) {
        fputs("usage: calc --expr EXPRESSION [--digits N]\n", stderr);
        return 2;
    }
    printf("%.*g\n", digits, result);
    return 0;
}
