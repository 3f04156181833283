#ifndef EXPRESSION_H
#define EXPRESSION_H

/* Works out numbers joined by + - * / and parentheses. Returns 0 if text is anything else. */
int evaluate(const char *text, double *result);

#endif
