#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_modules);

/* As "module:file " for each. */
static const char *shipped(const char *source) {
    const char *error = rig_inspect_as("jobs/job.lua", source);
    cr_assert_null(error, "%s", error);
    const char *text = "";
    for (size_t i = 1; i < rig.version.files.count; i++) {
        const struct source_file *file = &rig.version.files.items[i];
        text = arena_format(&rig.arena, "%s%s:%s ", text, file->module, file->name);
    }
    return text;
}

Test(lua_modules, literal_names_are_followed_wherever_they_stand) {
    LIST_PUSH_IN(&rig.arena, &rig.settings.libs, "lib");
    scratch_write("jobs/a.lua", "return function() return require[[deep.b]] end");
    scratch_write("lib/a.lua", "");
    scratch_write("lib/deep/b/init.lua", "require 'a'");
    scratch_write("jobs/c.lua", "");
    scratch_write("jobs/unused.lua", "not Lua");
    scratch_write("jobs/string.lua", "not Lua");
    expect_text(
        shipped("-- require 'unused'\n--[=[ ]] require 'unused' ]=]\n"
                "local _ = '\\' require \"unused\"', [[require 'unused']], require 'string'\n"
                "return {map = function(x) x.require('unused') pcall(require, 'c')\n"
                "  require --[[ ]] ('a') require('job') require('absent') end}"),
        "a:jobs/a.lua c:jobs/c.lua deep.b:lib/deep/b/init.lua ");
}

Test(lua_modules, a_literal_prefix_ships_all_under_it) {
    scratch_write("jobs/kinds/a.lua", "");
    scratch_write("jobs/kinds/b/init.lua", "");
    scratch_write("jobs/kinds/notes.txt", "not Lua");
    scratch_write("jobs/kinds/old.copy.lua", "not Lua");
    scratch_write("jobs/kinds/.hidden/c.lua", "not Lua");
    scratch_write("jobs/read_csv.lua", "");
    scratch_write("jobs/write_csv.lua", "not Lua");
    scratch_link("jobs/kinds/loop", ".");
    expect_text(
        shipped("return {map = function(x) require('kinds.' .. x) require('read_' .. x) end}"),
        "kinds.a:jobs/kinds/a.lua kinds.b:jobs/kinds/b/init.lua "
        "kinds.b.init:jobs/kinds/b/init.lua read_csv:jobs/read_csv.lua ");
}

Test(lua_modules, loading_reveals_computed_names) {
    scratch_write("jobs/ab.lua", "return function() require('later') end");
    scratch_write("jobs/later.lua", "");
    expect_text(shipped("return {map = require(('AB'):lower())}"),
                "ab:jobs/ab.lua later:jobs/later.lua ");
}

Test(lua_modules, a_module_must_compile_even_if_loading_does_not_reach_it) {
    scratch_write("late.lua", "\nreturn +");
    expect_text(rig_inspect("function job.map() require('late') end"),
                "late.lua:2: unexpected symbol near '+'");
}

Test(lua_modules, a_run_sees_only_what_was_shipped) {
    scratch_write("util.lua", "return 'shipped'");
    scratch_write("near.lua", "return 'on disk'");
    LIST_PUSH_IN(&rig.arena, &rig.settings.libs, "lib");
    scratch_enter();
    rig_start("function job.map(name, emit) emit((require('util')))\nrequire(name) end");
    scratch_write("util.lua", "return 'edited'");
    expect_text(rig_map("util|near"), "\"shipped\";");
    expect_in(rig_message(0), "job.lua:2: module 'near' not found: darn looked for near.lua "
                              "and near/init.lua beside job.lua, in lib and among");
    expect_in(rig_message(0), "`darn patch` ships new files");

    struct error err;
    cr_assert(inspect_job(&rig.version, &rig.settings, NULL, &rig.arena, &rig.listed_items, &err));
    cr_assert(slice_equal(rig.version.files.items[1].text, slice_of_text("return 'shipped'")));
}

Test(lua_modules, installed_modules_and_the_jobs_own_searchers_work) {
    scratch_write("installed/tool.lua", "return 1");
    setenv("LUA_PATH_5_4", scratch_path("installed/?.lua"), true);
    expect_text(
        rig_do("table.insert(package.searchers, function() return function() return 2 end end)\n"
               "emit((require('tool'))) emit((require('made')))"),
        "1;2;");
    cr_assert_eq(rig.version.files.count, 1);
}

Test(lua_modules, c_modules_are_sought_in_the_libs) {
    LIST_PUSH_IN(&rig.arena, &rig.settings.libs, "lib");
    scratch_write("lib/native.so", "");
    expect_in(rig_inspect("require('native')"), "error loading module 'native' from file");
}

Test(lua_modules, the_settings_paths_come_after_the_version_and_before_what_is_installed) {
    scratch_write("own.lua", "return 'shipped'");
    scratch_write("own.node", "return 'on the node'");
    scratch_write("other.node", "return 'on the node'");
    rig.settings.module_path = arena_format(&rig.arena, "%s/?.node", rig.settings.directory);
    rig.settings.module_cpath = "/first/?.so";
    expect_text(rig_do("emit(require('own'), (require('other')))\n"
                       "emit(package.path:match('^[^;]*/(.-);'), package.cpath:match('^[^;]*'))"),
                "shipped=\"on the node\";?.node=\"/first/?.so\";");
}
