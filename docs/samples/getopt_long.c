/* A program whose options mcpcc reads from its getopt_long table. */
#include <getopt.h>
#include <stdio.h>

static const struct option options[] = {
    {"verbose", no_argument, NULL, 'v'},
    {"output", required_argument, NULL, 'o'},
    {"color", optional_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static const char help[] =
    "Usage: cli [OPTION]... [WORD]...\n"
    "Print the options and the words that are given.\n"
    "\n"
    "  -v, --verbose         say more\n"
    "  -o, --output=FILE     name the output\n"
    "      --color[=WHEN]    use colour: always, never or auto\n"
    "  -h, --help            show this help\n";

int main(int argc, char **argv) {
    int key;
    while ((key = getopt_long(argc, argv, "vo:h", options, NULL)) != -1) {
        switch (key) {
        case 'v': puts("verbose"); break;
        case 'o': printf("output=%s\n", optarg); break;
        case 'c': printf("color=%s\n", optarg ? optarg : "always"); break;
        case 'h': fputs(help, stdout); return 0;
        default: return 2;
        }
    }
    while (optind < argc)
        printf("word=%s\n", argv[optind++]);
    return 0;
}
