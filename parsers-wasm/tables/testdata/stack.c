// want: getopt_long --brief -n,--number=
// partial: getopt_long -n=
#include <getopt.h>

int main(int argc, char **argv) {
    int brief = 0;
    struct option options[] = {{"brief", no_argument, &brief, 1}, {"number", required_argument, 0, 'n'}, {0, 0, 0, 0}};
    while (getopt_long(argc, argv, "n:", options, 0) != -1) {}
    return brief;
}
