// want: getopt_long -C,--directory=
#include <getopt.h>
#include <string.h>

static int add(int argc, char **argv) {
    static const struct option options[] = {{"force", 0, 0, 'f'}, {"all", 0, 0, 'a'}, {0}};
    return getopt_long(argc, argv, "fa", options, NULL);
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"directory", 1, 0, 'C'}, {0}};
    while (getopt_long(argc, argv, "+C:", options, NULL) != -1) {}
    return strcmp(argv[optind], "add") ? 1 : add(argc - optind, argv + optind);
}
