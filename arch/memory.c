#include "arch/memory.h"

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { VECTOR_ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

typedef struct pool_block {
    struct pool_block *next;
    void *data;
    size_t bytes;
    bool taken;
} pool_block;

static void *or_exit(void *memory, size_t bytes)
{
    if (!memory) {
        fprintf(stderr, "error: no memory for another %.1f MB; use more nodes\n", bytes / 1e6);
        exit(EXIT_FAILURE); /* the launcher then ends the other ranks */
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size), count * size);
}

double memory_installed(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static void *allocate_block(size_t bytes)
{
    const size_t alignment = bytes >= HUGE_PAGE / 2 ? HUGE_PAGE : VECTOR_ALIGNMENT;
    const size_t padded = (bytes + VECTOR_ALIGNMENT + alignment - 1) / alignment * alignment;
    void *data = or_exit(aligned_alloc(alignment, padded), padded);
    if (alignment == HUGE_PAGE)
        madvise(data, padded, MADV_HUGEPAGE); /* only advice: a refusal costs speed alone */
    return data;
}

void *pool_take(memory_pool *pool, size_t bytes)
{
    /* The smallest free block that fits, unless most of it would be wasted. */
    pool_block *best = NULL;
    for (pool_block *block = pool->blocks; block; block = block->next) {
        const bool fits = !block->taken && block->bytes >= bytes && block->bytes <= 2 * bytes;
        if (fits && (!best || block->bytes < best->bytes))
            best = block;
    }
    if (!best) {
        best = NEW(pool_block, 1);
        *best = (pool_block){.next = pool->blocks, .data = allocate_block(bytes), .bytes = bytes};
        pool->blocks = best;
    }
    best->taken = true;
    return best->data;
}

void pool_give(memory_pool *pool, void *block)
{
    pool_block *owner = pool->blocks;
    while (owner->data != block)
        owner = owner->next;
    assert(owner->taken);
    owner->taken = false;
}

void pool_drain(memory_pool *pool)
{
    while (pool->blocks) {
        pool_block *block = pool->blocks;
        assert(!block->taken);
        pool->blocks = block->next;
        free(block->data);
        free(block);
    }
}
