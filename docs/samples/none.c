/* A program with no options, which gets only the raw tool. It prints files, or its input. */
#include <stdio.h>

static void print(FILE *file) {
    for (int c; (c = getc(file)) != EOF;)
        putchar(c);
}

int main(int argc, char **argv) {
    if (argc == 1)
        print(stdin);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "r");
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        print(file);
        fclose(file);
    }
    return 0;
}
