// Uses blocks by their documented layout, so that it needs neither Clang nor the blocks runtime.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block {
    void *isa;
    int flags, reserved;
    long (*invoke)(struct block *, long);
    struct { long reserved, size; void (*copy)(void *, void *); void (*dispose)(void *); } *descriptor;
};
enum { HAS_COPY_DISPOSE = 1 << 25 };

void *_Block_copy(struct block *block) {
    void *copy = memcpy(malloc(block->descriptor->size), block, block->descriptor->size);
    if (block->flags & HAS_COPY_DISPOSE) block->descriptor->copy(copy, block);
    return copy;
}

void _Block_release(struct block *block) {
    if (block->flags & HAS_COPY_DISPOSE) block->descriptor->dispose(block);
    free(block);
}

static struct block *kept;

void keep(struct block *block) {
    if (block) kept = _Block_copy(block);
    else puts("none");
}

struct block *fetch(void) {
    printf("%ld\n", kept->invoke(kept, 2));
    return kept;
}

void forget(void) { _Block_release(kept); }
void show(long number) { printf("%ld\n", number); }
