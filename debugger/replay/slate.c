#include "debugger/replay/slate.h"

#include "core/base/memory.h"

#include <sys/mman.h>

enum { ROWS_LIMIT_BYTES = 64 << 20, SLATE_BYTES = sizeof(struct slate) + ROWS_LIMIT_BYTES };

struct slate *slate_create(void) {
    struct slate *slate = mmap(NULL, SLATE_BYTES, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slate == MAP_FAILED) memory_exhausted(SLATE_BYTES);
    return slate;
}

void slate_free(struct slate *slate) {
    munmap(slate, SLATE_BYTES);
}

void slate_clear(struct slate *slate) {
    memset(slate, 0, sizeof *slate);
}

void slate_add_row(struct slate *slate, struct slice row) {
    size_t used_bytes = slate->row_bytes + slate->pending_bytes;
    slate->pending_count++;
    slate->is_full |= row.size > ROWS_LIMIT_BYTES - used_bytes;
    if (slate->is_full) return;
    memcpy(slate->rows + used_bytes, row.data, row.size);
    slate->pending_bytes += row.size;
}

void slate_commit(struct slate *slate) {
    slate->row_count += slate->pending_count;
    slate->row_bytes += slate->pending_bytes;
    slate_roll_back(slate);
}

void slate_roll_back(struct slate *slate) {
    slate->pending_count = slate->pending_bytes = 0;
}

struct replay_output slate_output(const struct slate *slate) {
    return (struct replay_output){
        .rows = {slate->rows, slate->row_bytes},
        .count = slate->row_count,
        .is_cut_short = slate->is_full,
        .pending = {slate->rows + slate->row_bytes, slate->pending_bytes},
    };
}
