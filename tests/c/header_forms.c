#include "header_forms.h"

struct counter { int steps; };

int renamed(int x) { return x * 7; }
long weigh(outer value) { return value.inner.wide + value.inner.narrow + value.in * 100 + value.row[2] * 1000 + value.level; }
number halve(number value) { return (number){.real = value.whole / 2.0}; }
counter_ref counter_new(void) { return calloc(1, sizeof(struct counter)); }
int counter_step(counter_ref counter) { return printf("step from C\n"), ++counter->steps; }
const char *skip(const char text[], size_t count) { return text + count; }
const char *motto(void) { return "static text"; }
void split(double value, int *whole, double *rest) { *whole = value, *rest = value - *whole; }
