#include "debugger/query/exchange/discretion.h"
#include "tests/unit/expect.h"

#include "core/base/memory.h"

#define ASK "input ask. output out. "
#define LOG "ask(@Me, F, Word), Log{@Me, line: L, text: T}"

static bool allows(const char *text, struct error *err) {
    struct program *program = program_parse("query", slice_of_text(text), err);
    cr_assert(program, "%s in <%s>", err->message, text);
    bool is_allowed = discretion_allows(program, err);
    program_free(program);
    return is_allowed;
}

Test(query_discretion, summaries_may_leave) {
    static const char *const PROGRAMS[] = {
        ASK "out(@F, Me, Word, \"lines\", count<T>, min<L>, avg<N>) :- " LOG ", N := f_len(T).",
        ASK "out(@F, max<N>) :- " LOG ", N := f_int(f_capture(T, \"took ([0-9]+)\", 1)).",
        ASK "out(@F, Me) :- " LOG ", f_contains(T, Word).",
        ASK "kind(@Me, F, T) :- " LOG ". out(@F, count<*>) :- kind(@Me, F, _).",
        ASK "size(@Me, F, sum<L>) :- " LOG ". out(@F, Me, N) :- size(@Me, F, N), N > 20.",
        ASK "n(@F, Me, count<*>) :- " LOG ". out(@\"n1\", Node, N) :- n(@F, Node, N).",
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) expect_success(allows(PROGRAMS[i], &err), &err);
}

Test(query_discretion, no_route_takes_a_record_out) {
    static const char *const PROGRAMS[] = {
        ASK "out(@F, T) :- " LOG ".",
        ASK "out(@F, T, count<*>) :- " LOG ".",
        ASK "out(@F, max<T>) :- " LOG ".",
        ASK "out(@F, min<X>) :- " LOG ", X := f_coalesce(null, f_max(T, T)).",
        ASK "out(@F, X) :- " LOG ", X := f_concat(Word, T).",
        ASK "out(@T, count<*>) :- " LOG ".",
        ASK "out(@\"n2\", L) :- " LOG ".",
        /* By way of a relation that stays, */
        ASK "kept(@Me, F, T) :- " LOG ". out(@F, T) :- kept(@Me, F, T).",
        ASK "kept(@Me, F, max<T>) :- " LOG ". out(@F, T) :- kept(@Me, F, T).",
        ASK "materialize(kept, 9, 9, keys()). kept(@Me, T) :- " LOG
            ". out(@\"front\", T) :- kept(@Me, T).",
        /* of the request, or of a table whose fields are declared as numbers. */
        ASK "ask(@Me, F, T) :- " LOG ". out(@F, Word, count<*>) :- ask(@Me, F, Word).",
        ASK "relation n(x: int). adapter(n, \"csv\", \"*\"). n(@Me, T) :- " LOG
            ". out(@\"front\", max<X>) :- n(@Me, X).",
        /* By trying each of a table's rows against the records. */
        ASK "guess(@\"n1\", \"a\"). guess(@\"n1\", \"b\"). "
            "out(@F, G, count<*>) :- guess(@Me, G), " LOG ", f_contains(T, G).",
        ASK "n(@Me, 1) :- ask(@Me, _, _). n(@Me, N) :- n(@Me, M), M < 9, N := M + 1. "
            "out(@F, N) :- ask(@Me, F, Word), n(@Me, N), notin Log{@Me, line: N, text: Word}.",
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) {
        cr_assert_not(allows(PROGRAMS[i], &err), "%s", PROGRAMS[i]);
        expect_in(err.message, "the node releases only aggregates");
    }
}
