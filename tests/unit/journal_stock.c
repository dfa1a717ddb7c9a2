/* Code gives the same results with no journal, while recorded, and when replayed without its
 * files. */
#include "core/base/file.h"
#include "tests/unit/journal_rig.h"

JOURNAL_SUITE(journal_stock);

static void clear_files(void) {
    struct error err;
    expect_success(file_remove_tree("d", &err), &err);
}

static void lay_out_files(void) {
    clear_files();
    scratch_write("d/poem", "12 0x1F -3.5 x\nsecond\n\nlast");
    scratch_write("d/empty", "");
    scratch_write("d/code.lua",
                  "\xef\xbb\xbf#!/bin/lua\nreturn 1, x, debug.getinfo(1).currentline");
    scratch_write("d/broken.lua", "return +");
    scratch_write("d/pause.lua", "return coroutine.yield(1) + 1");
    scratch_write("d/a/b.lua", "return table.concat({...}, ' ')");
    struct buffer text = {0};
    for (int i = 0; i < 3000; i++) buffer_format(&text, "%d\n", i);
    scratch_write_bytes("d/long", buffer_slice(&text));
    buffer_free(&text);
}

static void expect_alike(const char *statements, const char *lines) {
    use_map(statements);
    lay_out_files();
    const char *stock = run_unjournalled(lines);
    cr_assert(*stock && rig.halts.count == 0, "%s", rig_message(0));
    lay_out_files();
    expect_same(record(lines), stock);
    clear_files();
    start_replay();
    journal_allow_c_modules(journal_rig.journal);
    const char *replayed = rig_map(lines);
    cr_assert_eq(rig.halts.count, 0, "%s", rig_message(0));
    expect_same(replayed, stock);
    cr_assert_not(scratch_exists("d"));
}

Test(journal_stock, reading) {
    expect_alike("local f = io.open('d/poem', 'rb') show(f:read('n', 'n', 'n', 'n'))"
                 "show(f:read('l', 'L', 0, 2, 'a', 'a', 0)) show(f:seek('set', 3), f:read(4))"
                 "show(f:seek(), f:seek('end'), f:seek('cur', -2), f:read(9), f:seek('set', -1))"
                 "show(f:seek('set', 9000), f:read(1)) show(f:write('x')) show(f:close(), f)"
                 "show(pcall(f.read, f)) show(slurp('d/empty'), #slurp('d/long'))"
                 "local sum = 0 for n in io.lines('d/long', 'n') do sum = sum + n end show(sum)"
                 "local next, _, _, g = io.lines('d/poem', 1, 'l') show(g, next())"
                 "while next() do end show(g, pcall(next))"
                 "io.input('d/poem') show(io.read()) for l in io.lines() do show(l) end "
                 "show(io.input()) show(io.stdin:close())",
                 "");
}

Test(journal_stock, failures_and_their_words) {
    expect_alike(
        "show(io.open('d/none')) show(io.open('d/none', 'r+')) show(io.open('d/no/x', 'w'))"
        "show(io.open('d'):read(1)) show(io.open('d', 'a')) show(io.open('d/x', 'w'):read(1))"
        "show(os.remove('d/none')) show(os.remove('d')) show(os.rename('d/none', 'd/y'))"
        "for _, mode in ipairs{'', 'x', 'rw', 'r+b+', 'b'} do show(pcall(io.open, 'd', mode)) end "
        "for _, f in ipairs{io.open, io.lines, io.input, io.output, io.popen, os.execute, dofile,"
        "  os.getenv, os.remove, os.rename, os.time, os.date, loadfile,"
        "  package.loadlib, darn.sleep, darn.secret} do show(pcall(f, {})) end "
        "for _, f in ipairs{io.lines, io.input, io.output, dofile} do show(pcall(f, 'd/no/x')) end "
        "show(pcall(io.lines('d'))) show(pcall(io.popen, 'true', 'rw')) show(pcall(os.date, '%Q'))"
        "show(pcall(package.searchpath, 'a'))"
        "show(pcall(darn.sleep, -1)) show(pcall(darn.secret, 'NO_SUCH'))"
        "show(pcall(function() local _ = io.lines('d/poem', 'x')() end))",
        "");
}

Test(journal_stock, writing_and_reading_back) {
    expect_alike("spill('d/new', line) spill('d/new', '!', 'a') show(slurp('d/new'))"
                 "spill('d/poem', line, 'a') show(slurp('d/poem'))"
                 "local f = io.open('d/late', 'w') f:write('x') show(slurp('d/late'))"
                 "f:flush() show(slurp('d/late'), f:seek(), f:close())"
                 "show(io.open('d/long', 'a'):seek(), io.open('d/long', 'a+'):seek())"
                 "show(os.rename('d/new', 'd/old')) show(io.open('d/new')) show(slurp('d/old'))"
                 "show(os.remove('d/old')) show(os.remove('d/old')) show(io.open('d/old'))"
                 "io.output('d/out') io.write(1, ' ', 2.5) io.close() show(slurp('d/out'))"
                 "local t = io.tmpfile() t:write('abc') t:seek('set', 1) show(t:read('a'))"
                 "spill('/dev/null', 'x') show(slurp('/dev/null'))",
                 "one|two");
}

Test(journal_stock, a_file_that_grows_while_it_is_read) {
    expect_alike("local f = io.open('d/poem') show(f:read('a')) spill('d/poem', 'more', 'a')"
                 "show(f:read('a'), f:seek('end'))",
                 "|");
}

Test(journal_stock, random_operations_in_every_mode) {
    expect_alike(
        "math.randomseed(#line) "
        "for _, mode in ipairs{'r', 'r+', 'a+', 'a', 'w+', 'w'} do "
        "  local f = io.open('d/long', mode) "
        "  for _ = 1, 60 do "
        "    local choice, size = math.random(7), math.random(1 << math.random(13)) "
        "    if choice == 1 then show(f:seek('set', size)) "
        "    elseif choice == 2 then show(f:seek('end', -size)) "
        "    elseif choice == 3 then show(f:seek('cur', size // 2 - 20)) "
        "    elseif choice == 4 then show(f:write(('ab\\n'):rep(size // 3))) show(f:flush()) "
        "    elseif choice == 5 then show(f:read('l')) "
        "    else local text = f:read(size) show(text and #text, text and text:sub(-9)) end "
        "  end "
        "  f:close() local all = slurp('d/long') show(#all, select(2, all:gsub('ab', ''))) "
        "end",
        "|.|..|...|....|.....|......|.......");
}

Test(journal_stock, commands) {
    expect_alike("show(os.execute()) show(os.execute('exit 3')) show(os.execute('kill -9 $$'))"
                 "local p = io.popen('cat d/long; exit 2') show(p:read('n', 'l', 'l'), p:seek())"
                 "show(#p:read('a'), p:read(1), p:close())"
                 "p = io.popen('tr a-z A-Z > d/up', 'w') show(p:write(line)) show(p:close())"
                 "show(slurp('d/up')) io.popen('true') collectgarbage()"
                 "spill('d/list', 'b\\na\\n' .. line) os.execute('sort -o d/list d/list')"
                 "show(slurp('d/list')) spill('d/t', 'x') os.execute('echo y >> d/t')"
                 "os.rename('d/t', 'd/u') show(slurp('d/u'))",
                 "one|two");
}

Test(journal_stock, loading_code) {
    expect_alike("show(dofile('d/code.lua')) show(loadfile('d/code.lua', 't', {x = 5, debug = "
                 "debug})()) show(loadfile('d/code.lua', 'b')) show(loadfile('d/broken.lua'))"
                 "show(loadfile('d/none')) show(loadfile('d')) show(pcall(dofile, 'd/broken.lua'))"
                 "local go = coroutine.wrap(dofile) show(go('d/pause.lua'), go(5))"
                 "spill('d/made', '#!\\n' .. string.dump(load('return 7'))) show(dofile('d/made'))",
                 "");
}

Test(journal_stock, installed_modules) {
    expect_alike("package.path, package.cpath = 'd/?.x;d/?.lua', 'd/?.so' "
                 "for name in ('a.b broken none none.x'):gmatch('%S+') do "
                 "  show(select(2, pcall(require, name))) end "
                 "for i = 3, 5 do show(package.searchers[i]('no.ne')) end "
                 "show(package.searchpath('a.b', ';?.x;;')) show(package.searchpath('a', ''))"
                 "show(package.searchpath('a-b', 'd/?.lua', '-', '/'))"
                 "show(package.loadlib('d/none.so', '*'))"
                 "package.path = nil show(pcall(require, 'other' .. line))",
                 "");
}
