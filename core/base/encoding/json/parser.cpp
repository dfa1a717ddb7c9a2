#include <simdjson.h>

extern "C" {
#include "core/base/encoding/json/parser.h"
}

struct tape_parser {
    simdjson::dom::parser dom;
};

bool tape_parse(struct tape *tape, const char *text, size_t size) {
    if (size == 0) return false;
    if (!tape->parser) tape->parser = new tape_parser;
    simdjson::dom::parser &dom = tape->parser->dom;
    simdjson::error_code error = dom.parse(text, size).error();
    tape->words = dom.doc.tape.get();
    tape->strings = reinterpret_cast<const char *>(dom.doc.string_buf.get());
    return error == simdjson::SUCCESS;
}

void tape_free(struct tape *tape) {
    delete tape->parser;
    *tape = {};
}
