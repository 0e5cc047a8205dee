#include "shared_declarations.h"

size_t doubled_length(const char *text) { return 2 * strlen(text); }
