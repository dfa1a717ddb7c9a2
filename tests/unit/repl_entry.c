#include "debugger/repl/entry.h"

#include "core/base/memory.h"

#include <criterion/criterion.h>

Test(repl_entry, what_follows_a_name_tells_lua_from_a_command) {
    const char *lua[] = {"= 1", "+ 1", "- 1", "// 2", ".. 'x'",
                         "~=1", "& 1", "(1)", "[1]",  ", b = 1"};
    const char *operands[] = {"", "E1", "-", "-w 2", "--on=w1", "../a.lua:3", "/in", "~/in", "."};
    for (size_t i = 0; i < COUNT_OF(lua); i++) cr_expect(entry_continues_lua(lua[i]), "%s", lua[i]);
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        cr_expect_not(entry_continues_lua(operands[i]), "%s", operands[i]);
}
