#include "debugger/patch/memo.h"

#include "core/base/memory.h"

static bool ask(struct journal_oracle *oracle, struct slice question, struct buffer *answer,
                struct error *err) {
    struct memo *memo = CONTAINER_OF(oracle, struct memo, oracle);
    size_t number, start = answer->size;
    if (catalog_find(&memo->questions, question, &number)) {
        buffer_append_slice(answer, memo->answers.items[number]);
        return true;
    }
    if (!memo->source->ask(memo->source, question, answer, err)) return false;
    catalog_add(&memo->questions, question);
    LIST_PUSH(&memo->answers, arena_copy(&memo->arena, slice_after(buffer_slice(answer), start)));
    return true;
}

struct memo memo_of(struct journal_oracle *source) {
    return (struct memo){.oracle.ask = ask, .source = source};
}
