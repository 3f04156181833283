// want: nothing
#include <getopt.h>

static const struct option packing[] = {{"level", 1, 0, 'l'}, {0}};
static const struct option unpacking[] = {{"test", 0, 0, 't'}, {0}};

int main(int argc, char **argv) { return getopt_long(argc, argv, "", argv[0][0] == 'u' ? unpacking : packing, 0); }
