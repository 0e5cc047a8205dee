// The forms that real headers take, beside system headers that are full of others.
#pragma once
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BASE 0x10
#define MASK ((BASE << 4) | 3u)
#define LARGE 5000000000
#define RATIO (1.5 * 2)
#define GREETING "tab\t" "\"quoted\""
#define CELLS (sizeof(struct padded) / 8)
#define TWICE(x) ((x) * 2)

enum { FIRST = -1, SECOND };
typedef enum level { LOW = 1, HIGH = LOW << 3 } level;

struct padded { double wide; char narrow; };
typedef struct outer { struct padded inner; char in; short row[3]; level level; struct outer *next; } outer;
typedef union { long whole; double real; } number;
typedef struct counter *counter_ref;
struct flags { unsigned a : 1; };

static inline int unused(int x) { return x + 1; }
int renamed(int) __asm__("real_name") __attribute__((const));
long weigh(outer value);
number halve(number value);
counter_ref counter_new(void);
int counter_step(counter_ref counter);
const char *skip(const char text[], size_t count);
const char *motto(void);
void split(double value, int *whole, double *rest);
