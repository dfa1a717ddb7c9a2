#include "tests/e2e/cluster/storage_stories.h"

#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"

/* Criterion gives each test its own process, and so its own copy of these. */
static struct far_place far;
static struct arena arena;

void story_begin(struct far_place place) {
    far = place;
    setenv("FAR", far.url, true);
    write_job("function job.map(line, emit) emit(line) end");
    struct storage_settings storage = {0};
    struct error err;
    cr_assert(access_settle(far.url, &storage, &arena, &err), "%s", err.message);
    access_use_own(&storage);
}

static const char *url_of(const char *name) {
    return arena_format(&arena, "%s/%s", far.url, name);
}

void story_put_text(const char *name, const char *text) {
    far.put(scratch_write(".sent", text), name);
}

void story_write_words(int file_count) {
    darn_copy("jobs/wordcount.lua");
    for (int i = 0; i < file_count; i++) {
        scratch_write(arena_format(&arena, "in/w%04d", i),
                      i % 50 ? arena_format(&arena, "all only%d\nsome%d\n", i, i % 7) : "");
    }
}

void story_of_the_polls_repair(void) {
    darn_copy("jobs/polls.lua samples/polls.txt");
    far.put("polls.txt", "polls.txt");
    expect_in(darn(EXIT_HELD, "run polls.lua $FAR/polls.txt -o $FAR/votes.csv -w 2").err,
              "9,997 records done, 3 parked");
    expect_text(far.list(""), "polls.txt");
    expect_text(darn_json("events", ".[0].records[] | \"\\(.file):\\(.line):\\(.text)\""),
                shell("grep -Hn '^Abruzzo .*-2018' polls.txt | sed \"s|^|$FAR/|\""));
    expect_in(darn_fed("p timestamp\n", EXIT_DONE, "debug E1").out, "-2018");

    mend_polls("math.huge");
    struct ending done = darn(EXIT_DONE, "patch --retry");
    expect_in(done.err, "same output on");
    expect_in(done.err, "done: 9,997 records by v1, 3 by v2");
    darn(EXIT_DONE, "run polls.lua polls.txt -o votes.csv -w 1 --master ''");
    expect_text(far.read("votes.csv"), scratch_read("votes.csv"));
    expect_text(far.list(""), "polls.txt votes.csv");
}

void story_of_names_and_globs(void) {
    story_put_text("in/a%20b%2Bc%3D%25%26.txt", "odd\n");
    story_put_text("in/a/caf%C3%A9.txt", "accent\n");
    story_put_text("in/_day%3D1/x.log", "partition\n");
    story_put_text("in/z%5B1%5D.log", "bracket\n");
    story_put_text("in/_SUCCESS", "mark\n");
    story_put_text("in/.crc", "hidden\n");
    story_put_text("in/_temporary/0/x.txt", "draft\n");
    story_put_text("in/y.txt._COPYING_", "copy\n");
    story_put_text("inner/x.txt", "neighbour\n");
    expect_text(darn(EXIT_DONE, "run job.lua $FAR/in -w 1").out,
                "partition\naccent\nodd\nbracket\n");
    expect_text(darn(EXIT_DONE,
                     "run job.lua \"$FAR/in/*.txt\" \"$FAR/i*/*/*.txt\" \"$FAR/in/z[1].log\" "
                     "$FAR/in/_SUCCESS -w 1")
                    .out,
                "odd\naccent\nbracket\nmark\n");
    darn(EXIT_DONE, "run job.lua \"$FAR/in/a b+c=%%&.txt\" -o \"$FAR/\xc3\xa9 +=.tsv\" -w 1");
    expect_text(far.read("%C3%A9%20%2B%3D.tsv"), "odd\n");
    expect_in(darn(EXIT_REFUSED, "run job.lua \"$FAR/in/*.csv\"").err, "no file matches");
    expect_in(darn(EXIT_REFUSED, "run job.lua $FAR/i").err, "no such file or folder");
}

void story_of_formats(void) {
    shell("{ echo id,note; seq 3000 | sed 's/.*/&,\"two\\nlines\"/'; } >t.csv && gzip -k t.csv && "
          "seq 500 | sed 's/.*/{\"id\":&}/' >t.jsonl && xz t.jsonl");
    far.put("t.csv", "csv/t.csv");
    far.put("t.csv.gz", "csv/t.csv.gz");
    far.put("t.jsonl.xz", "t.jsonl.xz");
    write_job("job.input, job.combine = darn.csv{}, 'sum'\n"
              "function job.map(row, emit) emit(#row.note, tonumber(row.id)) end");
    expect_text(darn(EXIT_DONE, "run job.lua $FAR/csv/ -w 2 --split-size 9000").out,
                "9\t9003000\n");
    write_job("job.input = darn.jsonl{} function job.map(row, emit) emit(row.id) end");
    darn(EXIT_DONE, "run job.lua $FAR/t.jsonl.xz -o $FAR/ids.tsv.zst -w 1");
    write_job("function job.map(line, emit) emit(line) end");
    expect_text(darn(EXIT_DONE, "run job.lua $FAR/ids.tsv.zst -w 1").out,
                arena_format(&arena, "%s\n", shell("seq 500")));
}

void story_of_a_large_file(void) {
    shell("seq -f '%%0999.0f' 20000 >large");
    far.put("large", "large");
    darn(EXIT_DONE, "run job.lua $FAR/large -o $FAR/copy.tsv -w 2 --split-size 10000000");
    expect_same(far.read("copy.tsv"), scratch_read("large"));
}

void story_of_a_changed_file(void) {
    story_put_text("a", "a1\na2\n");
    story_put_text("b", "b1\nb2\n");
    write_job("function job.map(line, emit) gate('first') emit(line) end");
    struct background *run = darn_start("run job.lua $FAR/a $FAR/b -w 1 --split-size 6");
    gate_await("first");
    story_put_text("b", "B1\nB2\n");
    gate_open("first");
    expect_in(darn_finish(run, EXIT_HELD).err, url_of("b changed after the run began"));
    expect_text(darn(EXIT_DONE, "retry").out, "a1\na2\nB1\nB2\n");
}

void story_of_a_folder_of_parts(void) {
    story_put_text("out/part-00000.csv", "old\n");
    story_put_text("out/part-00001.csv", "old\n");
    darn_fed("new\n", EXIT_DONE, "run job.lua -o $FAR/out -w 1");
    expect_text(far.list("out/"), "_SUCCESS part-00000.tsv");
    expect_text(darn(EXIT_DONE, "run job.lua $FAR/out -w 1").out, "new\n");
    darn_fed("", EXIT_DONE, "run job.lua -o $FAR/empty/ -w 1");
    expect_text(far.read("empty/part-00000.tsv"), "");
}

void story_of_refused_outputs(void) {
    story_put_text("in/part-00000.tsv", "kept\n");
    story_put_text("other/notes.txt", "kept\n");
    expect_in(darn(EXIT_REFUSED, "run job.lua $FAR/in -o $FAR/in/").err, "which the run needs");
    expect_in(darn(EXIT_REFUSED, "run job.lua $FAR/in -o $FAR/in/part-00000.tsv").err,
              "which the run needs");
    expect_in(darn(EXIT_REFUSED, "run job.lua $FAR/in -o $FAR/other").err, "holds notes.txt");
    expect_in(darn(EXIT_REFUSED, "run job.lua $FAR/in -o $FAR/other/notes.txt/").err, "is a file");
    expect_in(darn(EXIT_REFUSED, "run job.lua $FAR/in -o $FAR/other/notes.txt --sample 1").err,
              "--sample would replace");
    expect_text(far.list("in/"), "part-00000.tsv");
    expect_text(far.read("other/notes.txt"), "kept\n");
}

/* A stray file stops the run between sealing its draft and publishing it. */
void story_of_a_cancelled_run(void) {
    story_put_text("out/part-00000.tsv", "old\n");
    write_job("job.input = darn.range(1, 1) function job.map(n, emit) gate('map') emit(n) end");
    struct background *run = darn_start("run job.lua -o $FAR/out/ -w 1");
    gate_await("map");
    story_put_text("out/stray", "kept\n");
    gate_open("map");
    expect_in(darn_finish(run, EXIT_FAILED).err, "holds stray");
    expect_in(arena_format(&arena, "%s %s", far.list(""), far.list("out/")), ".darn-");
    darn(EXIT_DONE, "cancel");
    expect_not_in(far.list(""), ".darn-");
    expect_text(far.list("out/"), "part-00000.tsv stray");
    expect_text(far.read("out/part-00000.tsv"), "old\n");
}

void story_of_the_file_system(void) {
    struct error err;
    struct buffer middle = {0}, end = {0}, past = {0};
    const char *url = url_of("kept/deep/a");
    struct file_range ranges[] = {{.url = url, .offset = 2, .count = 3, .out = &middle},
                                  {.url = url, .offset = 8, .count = 9, .out = &end},
                                  {.url = url, .offset = 10, .count = 1, .out = &past}};
    cr_assert(filesystem_write(url, slice_of_text("earlier"), &err) &&
                  filesystem_write(url, slice_of_text("0123456789"), &err) &&
                  filesystem_read(ranges, COUNT_OF(ranges), &err),
              "%s", err.message);
    expect_text(buffer_text(&middle), "234");
    expect_text(buffer_text(&end), "89");
    expect_text(buffer_text(&past), "");
    struct file_entry_list entries;
    cr_assert(filesystem_list(url_of("kept"), NULL, &arena, &entries, &err) && entries.count == 1);
    expect_text(entries.items->name, "deep/a");
    cr_assert(ranges[2].facts.size == 10 && ranges->facts.edition == entries.items->facts.edition);

    struct file_facts facts;
    cr_assert(filesystem_remove(url_of("kept"), &err) && filesystem_remove(url_of("kept"), &err) &&
                  filesystem_describe(url, &facts, &err),
              "%s", err.message);
    cr_assert_eq(facts.kind, FILE_ABSENT);
    cr_assert_not(filesystem_read(ranges, 1, &err));
    expect_in(err.message, url);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) buffer_free(ranges[i].out);
}

struct destination story_seal_draft(const char *name, const char *rows) {
    struct error err;
    struct destination destination;
    struct output_shape shape;
    cr_assert(destination_resolve(url_of(name), "1", &(struct text_list){0}, &arena, &destination,
                                  &err) &&
                  output_shape_settle(&(struct output_shape){0}, name, &shape, &err),
              "%s", err.message);
    struct draft *draft = draft_open(&destination, &shape, (struct slice){0}, &err);
    cr_assert(draft && draft_write(draft, slice_of_text(rows), &err) && draft_seal(draft, &err),
              "%s", err.message);
    return destination;
}

void story_publish(const struct destination *destination) {
    struct error err;
    cr_assert(destination_publish(destination, &err), "%s", err.message);
}
