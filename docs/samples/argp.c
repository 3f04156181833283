/* A program whose options, and their descriptions, mcpcc reads from its argp table. */
#include <argp.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEY_SHOUT = 256 };

static const struct argp_option options[] = {
    {"name", 'n', "NAME", 0, "Whom to greet", 0},
    {"times", 't', "N", 0, "How many greetings to print", 0},
    {"shout", KEY_SHOUT, NULL, 0, "End with an exclamation mark", 0},
    {0},
};

struct greeting {
    const char *name;
    int times;
    char end;
};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct greeting *greeting = state->input;
    switch (key) {
    case 'n': greeting->name = value; return 0;
    case 't': greeting->times = atoi(value); return 0;
    case KEY_SHOUT: greeting->end = '!'; return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {.options = options, .parser = parse, .doc = "Print a greeting."};

int main(int argc, char **argv) {
    struct greeting greeting = {"world", 1, '.'};
    argp_parse(&parser, argc, argv, 0, NULL, &greeting);
    while (greeting.times-- > 0)
        printf("Hello, %s%c\n", greeting.name, greeting.end);
    return 0;
}
