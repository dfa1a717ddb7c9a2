#include "tests/unit/lua_rig.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/key.h"
#include "core/base/text.h"

#include <signal.h>
#include <sys/time.h>
#include <xxhash.h>

struct rig rig;

static bool next_record(struct driver *driver, struct record *record) {
    (void)driver;
    if (rig.records_taken == rig.records.count) return false;
    *record = rig.records.items[rig.records_taken++];
    return true;
}

static enum item_outcome next_item(struct driver *driver, struct item *item) {
    (void)driver;
    if (rig.items_taken == rig.items.count) return rig.items_fail ? ITEM_FAILED : ITEM_END;
    *item = rig.items.items[rig.items_taken++];
    return ITEM_FOUND;
}

static uint64_t record_seed(struct driver *driver) {
    (void)driver;
    struct slice bytes = rig.records.items[rig.records_taken - 1].bytes;
    return XXH3_64bits(bytes.data, bytes.size);
}

static void write_key(struct slice key) {
    struct buffer *out = &rig.output;
    struct buffer scratch = {0};
    bool follows_value = false;
    for (struct key_token token; (token = key_take(&key, &scratch)).kind != KEY_END;) {
        if (follows_value && token.kind != KEY_ARRAY_END) buffer_append_byte(out, ',');
        follows_value = token.kind != KEY_ARRAY_START;
        switch (token.kind) {
        case KEY_BOOLEAN: buffer_append_text(out, token.boolean ? "true" : "false"); break;
        case KEY_INTEGER: text_append_integer(out, token.integer); break;
        case KEY_FLOAT: text_append_float(out, token.real); break;
        case KEY_STRING: text_append_printable(out, token.string, false); break;
        default: buffer_append_byte(out, follows_value ? ']' : '[');
        }
    }
    buffer_append_byte(out, '=');
    buffer_free(&scratch);
}

static bool emit(struct driver *driver, struct slice key, const struct datum *value) {
    (void)driver;
    struct buffer packed = {0};
    struct pack_reader reader = {0};
    msgpack_object object;
    if (!key_is_absent(key)) write_key(key);
    datum_append(&packed, value);
    cr_assert(pack_read(&reader, buffer_slice(&packed), &object));
    json_append(&rig.output, &object, JSON_KEEP_INVALID, false);
    buffer_append_byte(&rig.output, ';');
    pack_reader_free(&reader);
    buffer_free(&packed);
    if (rig.on_emit) rig.on_emit();
    return !rig.emits_fail;
}

static bool emit_strings(struct driver *driver, const struct slice *strings, size_t count,
                         const struct datum *value) {
    struct buffer key = {0};
    bool is_taken = true;
    for (size_t i = 0; i < count && is_taken; i++) {
        key.size = 0;
        key_put_string(&key, strings[i], false);
        is_taken = emit(driver, buffer_slice(&key), value);
    }
    buffer_free(&key);
    return is_taken;
}

static void record_done(struct driver *driver) {
    (void)driver;
    rig.kept_bytes = rig.output.size;
    if (rig.on_done) rig.on_done();
}

static void record_failed(struct driver *driver, const struct halt *halt) {
    (void)driver;
    rig.output.size = rig.kept_bytes;
    if (!halt) {
        rig.silent_failures++;
        return;
    }
    struct halt copy;
    schema_copy(&halt_schema, halt, &rig.arena, &copy);
    copy.message = arena_copy(&rig.arena, halt->message);
    LIST_PUSH_IN(&rig.arena, &rig.halts, copy);
}

static bool wants_stack(struct driver *driver, uint64_t signature) {
    (void)driver;
    (void)signature;
    return !rig.declines_stacks;
}

void rig_open(void) {
    rig.driver = (struct driver){next_record, next_item,     record_seed, emit, emit_strings,
                                 record_done, record_failed, wants_stack, NULL};
    rig.settings.directory = scratch_folder();
    rig.settings.memory_bytes = 256 << 20;
}

void rig_close(void) {
    host_free(rig.host);
    scratch_remove();
    buffer_free(&rig.output);
    arena_free(&rig.arena);
}

const char *rig_inspect_as(const char *name, const char *source) {
    struct error err;
    struct source_file job;
    host_free(rig.host);
    rig.host = NULL;
    scratch_write(name, source);
    cr_assert(inspect_read_job(name, rig.settings.directory, &rig.arena, &job, &err));
    rig.version = (struct version){.overrides = rig.version.overrides};
    LIST_PUSH_IN(&rig.arena, &rig.version.files, job);
    if (inspect_job(&rig.version, &rig.settings, NULL, &rig.arena, &rig.listed_items, &err))
        return NULL;
    return arena_copy_text(&rig.arena, err.message);
}

const char *rig_inspect(const char *body) {
    return rig_inspect_as(
        "job.lua",
        arena_format(&rig.arena, "local darn, job = require('darn'), {} %s\nreturn job", body));
}

bool rig_restart(void) {
    host_free(rig.host);
    rig.host = host_create(&rig.version, (struct job_part){.input = ""}, &rig.settings,
                           rig.settings.memory_bytes);
    return host_start(rig.host);
}

void rig_start(const char *body) {
    const char *error = rig_inspect(body);
    cr_assert_null(error, "%s", error);
    cr_assert(rig_restart(), "%s", host_halt(rig.host)->message.data);
}

void rig_add_record(enum record_kind kind, struct slice bytes) {
    LIST_PUSH_IN(&rig.arena, &rig.records, (struct record){.kind = kind, .bytes = bytes});
}

static struct slice keep(struct buffer *buffer) {
    struct slice copy = arena_copy(&rig.arena, buffer_slice(buffer));
    buffer_free(buffer);
    return copy;
}

struct slice rig_key(const char *text) {
    struct buffer key = {0};
    key_put_string(&key, slice_of_text(text), false);
    return keep(&key);
}

struct slice rig_packed(int64_t number) {
    struct buffer packed = {0};
    datum_append(&packed, &(struct datum){.kind = DATUM_INTEGER, .integer = number});
    return keep(&packed);
}

void rig_add_item(const char *key, struct slice value, bool starts_split) {
    struct item item = {.key = key ? rig_key(key) : (struct slice){"", 1}, .value = value};
    size_t count = rig.items.count;
    item.starts_key = count == 0 || !slice_equal(item.key, rig.items.items[count - 1].key);
    item.starts_split = starts_split || item.starts_key;
    LIST_PUSH_IN(&rig.arena, &rig.items, item);
}

const char *rig_run(void) {
    rig.output.size = rig.kept_bytes = rig.halts.count = rig.silent_failures = 0;
    rig.records_taken = rig.items_taken = 0;
    host_run(rig.host, &rig.driver);
    rig.records.count = rig.items.count = 0;
    return arena_copy(&rig.arena, buffer_slice(&rig.output)).data;
}

const char *rig_map(const char *lines) {
    do {
        size_t size = strcspn(lines, "|");
        rig_add_record(RECORD_TEXT, (struct slice){lines, size});
        lines += size;
    } while (*lines++ == '|');
    return rig_run();
}

const char *rig_do(const char *statements) {
    rig_start(arena_format(&rig.arena, "function job.map(line, emit) %s\nend", statements));
    const char *output = rig_map("");
    cr_assert_eq(rig.halts.count, 0, "%s", rig_message(0));
    return output;
}

const char *rig_message(size_t index) {
    return index < rig.halts.count ? rig.halts.items[index].message.data : "(no such halt)";
}

const char *rig_stack(const struct halt *halt) {
    struct buffer text = {0};
    LIST_EACH (frame, &halt->stack) {
        buffer_format(&text, "%s%s:%u %s", text.size ? " < " : "", frame->file, frame->line,
                      frame->function);
    }
    return keep(&text).data;
}

void rig_alarm_soon(void (*handler)(int)) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, NULL);
}
