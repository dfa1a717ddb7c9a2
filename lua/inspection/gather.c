#include "lua/inspection/gather.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "lua/inspection/scan.h"
#include "lua/values/stack.h"

#include "storage/side/store.h"
#include <fts.h>
#include <sys/stat.h>

static const char *const MODULE_ENDINGS[] = {".lua", "/init.lua", ".so"};
enum { LUA_ENDING_COUNT = 2 };

static const char *copy_replacing(struct arena *arena, struct slice text, char from, char to) {
    char *copy = (char *)arena_copy(arena, text).data;
    for (char *at = copy; (at = strchr(at, from)); at++) *at = to;
    return copy;
}

/* Up to and including the last slash. */
static const char *folder_of(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return arena_copy(arena, (struct slice){path, slash ? (size_t)(slash - path) + 1 : 0}).data;
}

static const char *with_slash(struct arena *arena, const char *folder) {
    size_t size = strlen(folder);
    return size == 0 || folder[size - 1] == '/' ? folder : arena_format(arena, "%s/", folder);
}

/* [-0, +0, v] */
static const struct source_file *add_file(struct gatherer *gatherer, lua_State *L,
                                          struct source_file file) {
    struct buffer text = {0};
    struct error err;
    bool is_read = file_read(file.path, &text, &err);
    file.text = arena_copy(gatherer->arena, buffer_slice(&text));
    buffer_free(&text);
    if (!is_read) luaL_error(L, "module '%s': %s", file.module, err.message);
    struct source_file_list *files = &gatherer->version->files;
    LIST_PUSH_IN(gatherer->arena, files, file);
    return &files->items[files->count - 1];
}

/* A job called json.lua that requires "json" means some other file. */
static bool is_module_file(const struct gatherer *gatherer, const char *path) {
    struct stat status;
    return strcmp(path, gatherer->version->files.items[0].path) != 0 && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

/* Whether the version has one of this name, now or already. [-0, +0, v] */
static bool add_c_module(struct gatherer *gatherer, lua_State *L, struct slice name) {
    struct arena *arena = gatherer->arena;
    if (modules_find_c(gatherer->version, name)) return true;
    const char *stem = copy_replacing(arena, name, '.', '/');
    for (size_t folder = 0; folder < gatherer->folder_paths.count; folder++) {
        struct side_file file = {
            .name = arena_format(arena, "%s%s.so", gatherer->folder_names.items[folder], stem),
            .path = arena_format(arena, "%s%s.so", gatherer->folder_paths.items[folder], stem),
            .key = arena_copy(arena, name).data,
        };
        struct error err;
        if (!is_module_file(gatherer, file.path)) continue;
        if (!side_digest(file.path, arena, &file.digest, &err))
            luaL_error(L, "module '%s': %s", file.key, err.message);
        LIST_PUSH_IN(arena, &gatherer->version->c_modules, file);
        return true;
    }
    return false;
}

static const struct source_file *find_module(struct module_finder *finder, lua_State *L,
                                             const char *name) {
    struct gatherer *gatherer = CONTAINER_OF(finder, struct gatherer, finder);
    struct arena *arena = gatherer->arena;
    const char *stem = copy_replacing(arena, slice_of_text(name), '.', '/');
    for (size_t folder = 0; folder < gatherer->folder_paths.count; folder++) {
        for (size_t i = 0; i < LUA_ENDING_COUNT; i++) {
            const char *path = arena_format(arena, "%s%s%s", gatherer->folder_paths.items[folder],
                                            stem, MODULE_ENDINGS[i]);
            if (!is_module_file(gatherer, path)) continue;
            struct source_file file = {.module = arena_copy_text(arena, name), .path = path};
            file.name = arena_format(arena, "%s%s%s", gatherer->folder_names.items[folder], stem,
                                     MODULE_ENDINGS[i]);
            return add_file(gatherer, L, file);
        }
    }
    if (!add_c_module(gatherer, L, slice_of_text(name)))
        add_c_module(gatherer, L, (struct slice){name, strcspn(name, ".")});
    return NULL;
}

void gather_init(struct gatherer *gatherer, struct version *version,
                 const struct settings *settings, struct arena *arena) {
    *gatherer = (struct gatherer){.finder = {find_module}, .version = version, .arena = arena};
    LIST_PUSH_IN(arena, &gatherer->folder_names, folder_of(arena, version->files.items[0].name));
    LIST_PUSH_IN(arena, &gatherer->folder_paths, folder_of(arena, version->files.items[0].path));
    LIST_EACH (lib, &settings->libs) {
        const char *name = with_slash(arena, *lib);
        const char *base = *name == '/' ? "" : with_slash(arena, settings->directory);
        LIST_PUSH_IN(arena, &gatherer->folder_names, name);
        LIST_PUSH_IN(arena, &gatherer->folder_paths, arena_format(arena, "%s%s", base, name));
    }
}

/* [-0, +0, v] */
static void add_module(struct gatherer *gatherer, lua_State *L, const char *name) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    bool is_built_in = lua_getfield(L, -1, name) != LUA_TNIL;
    lua_pop(L, 2);
    if (is_built_in || version_module(gatherer->version, name)) return;
    find_module(&gatherer->finder, L, name);
}

/* Lists the modules that a file can be. `rest` is what its path has beyond the prefix's. */
static void list_modules_at(struct arena *arena, const char *prefix, struct slice rest,
                            struct text_list *names) {
    for (size_t i = 0; i < COUNT_OF(MODULE_ENDINGS); i++) {
        struct slice ending = slice_of_text(MODULE_ENDINGS[i]);
        if (rest.size < ending.size) continue;
        struct slice stem = {rest.data, rest.size - ending.size};
        if (!slice_equal(slice_after(rest, stem.size), ending)) continue;
        LIST_PUSH_IN(arena, names,
                     arena_format(arena, "%s%s", prefix, copy_replacing(arena, stem, '/', '.')));
    }
}

/* Lists the modules in `folder` whose names start with `prefix`. */
static void list_modules_under(struct arena *arena, const char *folder, const char *prefix,
                               struct text_list *names) {
    const char *stem = copy_replacing(arena, slice_of_text(prefix), '.', '/');
    struct slice wanted = slice_of_text(arena_format(arena, "%s%s", folder, stem));
    char *roots[] = {(char *)folder_of(arena, wanted.data), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, NULL);
    if (!walk) return;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level == FTS_ROOTLEVEL) continue;
        struct slice path = {entry->fts_path, entry->fts_pathlen};
        bool is_wanted = slice_starts_with(path, wanted);
        /* `require` turns dots into slashes, so it cannot reach a folder that has one. */
        if (entry->fts_info == FTS_D && (!is_wanted || strchr(entry->fts_name, '.'))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && is_wanted) {
            list_modules_at(arena, prefix, slice_after(path, wanted.size), names);
        }
    }
    fts_close(walk);
}

/* [-0, +0, v] */
static void add_requirement(struct gatherer *gatherer, lua_State *L,
                            const struct requirement *requirement) {
    if (!requirement->is_prefix) {
        add_module(gatherer, L, requirement->name);
        return;
    }
    /* A prefix such as "./" names no folder, and would take in every Lua file near the job. */
    if (strspn(requirement->name, "./") > 0) return;
    struct text_list names = {0};
    LIST_EACH (folder, &gatherer->folder_paths) {
        list_modules_under(gatherer->arena, *folder, requirement->name, &names);
    }
    LIST_EACH (name, &names) add_module(gatherer, L, *name);
}

void gather_named_modules(struct gatherer *gatherer, lua_State *L) {
    const struct source_file_list *files = &gatherer->version->files;
    while (gatherer->scanned_count < files->count) {
        const struct source_file *file = &files->items[gatherer->scanned_count++];
        modules_push_chunk(L, file);
        lua_pop(L, 1);
        struct requirement_list requirements = {0};
        scan_requirements(modules_code_of(file), gatherer->arena, &requirements);
        LIST_EACH (requirement, &requirements) add_requirement(gatherer, L, requirement);
    }
}

static int compare_modules(const void *a, const void *b) {
    return strcmp(((const struct source_file *)a)->module, ((const struct source_file *)b)->module);
}

static int compare_c_modules(const void *a, const void *b) {
    return strcmp(((const struct side_file *)a)->key, ((const struct side_file *)b)->key);
}

void gather_sort(struct version *version) {
    struct side_file_list *c_modules = &version->c_modules;
    if (c_modules->count > 1)
        qsort(c_modules->items, c_modules->count, sizeof *c_modules->items, compare_c_modules);
    qsort(version->files.items, version->files.count, sizeof *version->files.items,
          compare_modules);
}
