// want: nothing
#include <getopt.h>
#include <string.h>

static int add(int argc, char **argv) {
    static const struct option options[] = {{"force", 0, 0, 'f'}, {0}};
    return getopt_long(argc, argv, "f", options, NULL);
}

int main(int argc, char **argv) { return strcmp(argv[1], "add") ? 1 : add(argc - 1, argv + 1); }
