/* Checks on every page of the manual what can be checked without running it. */
#include "core/client/arguments.h"
#include "debugger/query/language/program.h"
#include "debugger/repl/entry.h"
#include "tests/support/darn.h"
#include "tests/support/page.h"

#include <ctype.h>
#include <lauxlib.h>
#include <regex.h>

DEFINE_LIST(page_list, struct page);

static struct arena arena;
static struct page_list pages;

static void read_pages(void) {
    darn_setup();
    struct text_list paths = page_paths(&arena);
    LIST_EACH (path, &paths) LIST_PUSH_IN(&arena, &pages, page_read(&arena, *path));
}

static void tear_down(void) {
    arena_free(&arena);
    darn_teardown();
}

TestSuite(manual_checks, .init = read_pages, .fini = tear_down, .timeout = 120);

/* That group of each match. */
static struct text_list find_all(const char *pattern, size_t number, const char *text) {
    regex_t compiled;
    regmatch_t groups[10];
    cr_assert(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) == 0);
    struct text_list found = {0};
    for (int flags = 0; regexec(&compiled, text, COUNT_OF(groups), groups, flags) == 0;
         text += groups[0].rm_eo, flags = REG_NOTBOL) {
        regmatch_t wanted = groups[number];
        struct slice group = {text + wanted.rm_so, (size_t)(wanted.rm_eo - wanted.rm_so)};
        LIST_PUSH_IN(&arena, &found, arena_copy(&arena, group).data);
    }
    regfree(&compiled);
    return found;
}

/* Blocks */

static bool is_run(const struct page_block *block) {
    return slice_starts_with(slice_of_text(block->kind), slice_of_text("console"));
}

static bool is_given_to_a_command(const struct page *page, const char *file) {
    LIST_EACH (block, &page->blocks) {
        if (file && is_run(block) && strstr(block->text, file)) return true;
    }
    return false;
}

static void check_lua(const struct page *page, const struct page_block *block) {
    lua_State *L = luaL_newstate();
    cr_expect(luaL_loadstring(L, block->text) == LUA_OK, "%s: %s", block->place,
              lua_tostring(L, -1));
    lua_close(L);
    bool is_whole_job = find_all("^return (job|\\{)", 0, block->text).count > 0;
    cr_expect(!is_whole_job || is_given_to_a_command(page, block->file),
              "%s: name this job on its first line, and run it in a console block", block->place);
}

static void check_query(const struct page_block *block) {
    struct error err;
    struct program *program = program_parse(block->place, slice_of_text(block->text), &err);
    cr_expect(program, "%s", err.message);
    program_free(program);
}

static void check_block(const struct page *page, const struct page_block *block) {
    if (strcmp(block->kind, "lua") == 0) {
        check_lua(page, block);
    } else if (strcmp(block->kind, "ndlog") == 0) {
        if (!block->is_continued) check_query(block);
    } else if (strcmp(block->kind, "json") == 0) {
        shell("jq . '%s'", scratch_write("block.json", block->text));
    } else {
        const char *known = ";;sh;text;console;console postgres;console http;";
        cr_expect(strstr(known, arena_format(&arena, ";%s;", block->kind)),
                  "%s: no test knows the kind '%s'", block->place, block->kind);
    }
}

Test(manual_checks, lua_loads_whole_jobs_are_run_and_queries_pass_their_checks) {
    cr_assert(pages.count > 1);
    LIST_EACH (page, &pages) {
        LIST_EACH (block, &page->blocks) check_block(page, block);
    }
}

/* Command lines */

/* Prose may name a command without its operands, which --help excuses. */
static void check_command(const char *place, const char *line, bool is_whole) {
    struct text_list words = {0};
    struct arguments arguments;
    struct error err;
    cr_assert(entry_split(line, &arena, &words), "%s: `darn %s` is unfinished", place, line);
    if (!is_whole) LIST_PUSH_IN(&arena, &words, "--help");
    cr_expect(arguments_parse(&words, &arena, &arguments, &err), "%s: `darn %s`: %s", place, line,
              err.message);
}

static bool is_option(const char *name) {
    for (size_t i = OPTION_NONE + 1; i < OPTION_COUNT; i++) {
        if (strcmp(OPTION_FORMS[i].name, name) == 0) return true;
    }
    return false;
}

static void check_prose(const struct page *page) {
    char *prose = (char *)arena_copy_text(&arena, page->prose);
    for (char *end = prose; (end = strchr(end, '\n'));) *end = ' ';
    struct text_list spans = find_all("`([^`]+)`", 1, prose);
    LIST_EACH (span, &spans) {
        struct text_list commands = find_all("(^|\\()darn ([a-z][^<>|)]*)", 2, *span);
        LIST_EACH (command, &commands) check_command(page->path, *command, false);
        struct text_list options = find_all("^--[a-z-]+", 0, *span);
        LIST_EACH (option, &options)
            cr_expect(is_option(*option), "%s: no command has %s", page->path, *option);
    }
}

Test(manual_checks, commands_and_options_exist) {
    /* After a prompt, a pipe or variables, and up to a comment, a redirection or the next one. */
    const char *pattern = "(^|[$|&] +|^([A-Z_]+=[^ ]+ )+)darn ([a-z]([^'#<>|&\n]|'[^']*')*)";
    size_t count = 0;
    LIST_EACH (page, &pages) {
        check_prose(page);
        LIST_EACH (block, &page->blocks) {
            if (is_run(block)) continue;
            struct text_list commands = find_all(pattern, 3, block->text);
            LIST_EACH (command, &commands) check_command(block->place, *command, true);
            count += commands.count;
        }
    }
    cr_expect(count > 0);
}

/* Links */

static const char *anchor_of(const char *heading) {
    char *anchor = arena_zeroed(&arena, strlen(heading) + 1, 1), *end = anchor;
    for (; *heading; heading++) {
        if (*heading == ' ') *end++ = '-';
        if (isalnum(*heading) || strchr("-_", *heading)) *end++ = (char)tolower(*heading);
    }
    return anchor;
}

static bool has_anchor(const char *path, const char *anchor) {
    struct text_list headings = find_all("^#+ (.*)", 1, page_read(&arena, path).prose);
    LIST_EACH (heading, &headings) {
        if (strcmp(anchor_of(*heading), anchor) == 0) return true;
    }
    return false;
}

static bool is_in_repository(const char *path) {
    return scratch_exists(arena_format(&arena, "%s/%s", getenv("DARN_SOURCE"), path));
}

static void check_link(const char *from, const char *link) {
    const char *slash = strrchr(from, '/'), *anchor = strchrnul(link, '#');
    const char *path = anchor == link
                           ? from
                           : arena_format(&arena, "%.*s%.*s", slash ? (int)(slash + 1 - from) : 0,
                                          from, (int)(anchor - link), link);
    cr_expect(is_in_repository(path) && (!*anchor || has_anchor(path, anchor + 1)),
              "%s: the link to %s leads nowhere", from, link);
}

Test(manual_checks, links_resolve_and_the_readme_leads_to_every_page) {
    struct text_list contents = find_all("\\]\\(([^)#]+)", 1, page_read(&arena, "README.md").prose);
    LIST_EACH (page, &pages) {
        struct text_list links = find_all("\\]\\(([^):]+)\\)", 1, page->prose);
        LIST_EACH (link, &links) check_link(page->path, *link);
        cr_expect(strcmp(page->path, "README.md") == 0 || text_list_has(&contents, page->path),
                  "the README has no link to %s", page->path);
    }
}

Test(manual_checks, pages_that_the_source_names_exist) {
    struct text_list named =
        find_all(".+", 0,
                 shell("cd \"$DARN_SOURCE\" && grep -rohE 'docs/[a-z/-]+\\.md' "
                       "core debugger jobs lua samples storage tests | sort -u"));
    cr_assert(named.count > 0);
    LIST_EACH (path, &named) cr_expect(is_in_repository(*path), "there is no %s", *path);
}
