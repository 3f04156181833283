// want: getopt_long -v,--verbose -o,--output= --color[=] --brief -q,--quiet,--silent --level= --extra -c -x= -y[=]
#include <getopt.h>
#include <stdio.h>

#define FLAG(name, key) {name, no_argument, NULL, key}
#define WITH_EXTRA

enum { OPT_LEVEL = 1 << 8, OPT_EXTRA, KEY_P = 'o' + 1, KEY_Q };
static int brief;
static const char letters[] = "+:vo:" "cq" "x:y::W;";

static const struct option options[] = {
    FLAG("verbose", 'v'),
    {.val = '\157', .name = "out" "put", .has_arg = required_argument},
    {"color", optional_argument, 0, 'c'},
    {"brief", no_argument, &brief, 'c'},
    FLAG("quiet", KEY_Q),
    FLAG("silent", KEY_Q),
    [6] = {"level", (2 > 1 ? 3 - 2 : 0), NULL, OPT_LEVEL},
    {"verbose", required_argument, NULL, 'x'},
#ifdef WITH_EXTRA
    FLAG("extra", OPT_EXTRA),
#else
    FLAG("absent", OPT_EXTRA),
#endif
    {0},
    FLAG("beyond", 'b'),
};

// The same shape, but no parser sees it.
const struct { const char *name; int kind; int *flag; int code; } colours[] = {{"red", 0, 0, 'r'}, {"green", 1, 0, 'g'}, {0}};

int main(int argc, char **argv) {
    int key;
    while ((key = getopt_long(argc, argv, letters, options, NULL)) != -1)
        switch (key) {
        case 'v': puts(colours[argc & 1].name); break;
        case 'o': puts(optarg); break;
        case 'p': putchar(key); break;
        case 'q': fflush(stdout); break;
        case 'x': perror(optarg); break;
        case 'y': return 2;
        }
    return brief;
}
