#include "expression.h"

#include <stdlib.h>

struct parser {
    const char *at;
    int failed;
};

static int take(struct parser *p, char wanted) {
    while (*p->at == ' ')
        p->at++;
    if (*p->at != wanted)
        return 0;
    p->at++;
    return 1;
}

static double sum(struct parser *p);

static double factor(struct parser *p) {
    if (take(p, '(')) {
        double inner = sum(p);
        p->failed |= !take(p, ')');
        return inner;
    }
    char *end;
    double number = strtod(p->at, &end);
    p->failed |= end == p->at;
    p->at = end;
    return number;
}

static double product(struct parser *p) {
    for (double value = factor(p);;) {
        if (take(p, '*'))
            value *= factor(p);
        else if (take(p, '/'))
            value /= factor(p);
        else
            return value;
    }
}

static double sum(struct parser *p) {
    for (double value = product(p);;) {
        if (take(p, '+'))
            value += product(p);
        else if (take(p, '-'))
            value -= product(p);
        else
            return value;
    }
}

int evaluate(const char *text, double *result) {
    struct parser p = {text, 0};
    *result = sum(&p);
    return !p.failed && take(&p, '\0');
}
