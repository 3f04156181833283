// want: getopt_long -a,--all --depth= -z
// Needs no C library, so clang and lld can build it for any processor.
struct option { const char *name; int has_arg; int *flag; int val; };

const void *volatile sink;

__attribute__((noinline)) int getopt_long(int argc, char **argv, const char *letters, const struct option *table, int *index) {
    sink = argv, sink = letters, sink = table;
    return sink ? argc : -1;
}

static const struct option options[] = {{"all", 0, 0, 'a'}, {"depth", 1, 0, 'd'}, {0}};

int main(int argc, char **argv) {
    while (getopt_long(argc, argv, "az", options, 0) != -1)
        sink = 0;
    return 0;
}

void _start(void) { sink = main; }
