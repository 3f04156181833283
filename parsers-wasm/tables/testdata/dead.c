// want: nothing
#include <getopt.h>
#include <stdio.h>

static const struct option options[] = {{"unused", 0, 0, 'u'}, {0}};

static int never(int argc, char **argv) { return getopt_long(argc, argv, "u", options, 0); }

int main(int argc, char **argv) { return puts(options[argc & 1].name); }
