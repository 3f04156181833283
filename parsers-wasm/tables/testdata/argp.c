// want: argp -v,--verbose -o,--output= --out= -O= --color[=] -n= --child --grandchild
#include <argp.h>

#define N_(text) (text)
enum key { COLOR = 300, SECRET, CHILD, GRANDCHILD };

static const struct argp_option deepest[] = {{"grandchild", GRANDCHILD}, {0}};
static const struct argp grandchild = {deepest};
static const struct argp_child grandchildren[] = {{&grandchild}, {0}};
static const struct argp_option deeper[] = {{"child", CHILD, 0, 0, "From a child"}, {"verbose", SECRET, "N"}, {0}};
static const struct argp child = {.options = deeper, .children = grandchildren};
static const struct argp_child children[] = {{&child, 0, "More:", 2}, {0}};

static struct argp_option options[] = {
    {0, 0, 0, 0, N_("Output:"), 1},
    {"verbose", 'v', 0, 0, N_("Say \"more\"")},
    {.name = "output", .key = 'o', .arg = N_("FILE"), .doc = "Write to " "FILE"},
    {"out", 0, 0, OPTION_ALIAS},
    {0, 'O', 0, OPTION_ALIAS},
    {"old-output", 0, 0, OPTION_ALIAS | OPTION_HIDDEN},
    {0, 0, 0, 0, 0, 2},
    {"color", COLOR, "WHEN", OPTION_ARG_OPTIONAL, "Colour the output"},
    {"secret", SECRET, 0, OPTION_HIDDEN},
    {"NAME", 0, 0, OPTION_DOC | OPTION_NO_USAGE, "Not an option"},
    {"OTHER", 0, 0, OPTION_ALIAS},
    {0, 'n', "COUNT", 0, "Repeat"},
    {0},
};

static error_t parse(int key, char *arg, struct argp_state *state) { return ARGP_ERR_UNKNOWN; }

static char doc[] = "Copy things.\vText after the options.";
static struct argp argp = {options, parse, "SOURCE...", doc, children};

int main(int argc, char **argv) { return argp_parse(&argp, argc, argv, 0, 0, 0); }
