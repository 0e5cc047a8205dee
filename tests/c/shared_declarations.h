#include <stdlib.h>
#include <string.h>

size_t doubled_length(const char *text);
