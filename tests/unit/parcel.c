#include "core/base/memory.h"
#include "storage/parcel/reader.h"
#include "storage/parcel/writer.h"
#include "storage/stores/chunk_store.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

TestSuite(parcel, .fini = scratch_remove, .timeout = 60);

enum { OUTPUT = 7, RUNS = 3, INDEXES = 3 };

static struct error err;

/* Its size and bytes follow from its name. */
static struct slice chunk_called(struct chunk_name name) {
    static char bytes[200];
    unsigned seed = name.run * 7919 + name.partition * 31 + name.index;
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)rand_r(&seed);
    return (struct slice){bytes, 1 + rand_r(&seed) % sizeof bytes};
}

static struct chunk_name name_at(uint32_t position, uint32_t partitions) {
    return (struct chunk_name){OUTPUT, position / INDEXES / partitions,
                               position / INDEXES % partitions, position % INDEXES};
}

static void write_parcel(uint32_t partitions, size_t file_bytes) {
    struct parcel_writer writer = {scratch_folder(), OUTPUT, .file_bytes = file_bytes};
    for (uint32_t position = 0; position < RUNS * partitions * INDEXES; position++) {
        struct chunk_name name = name_at(position, partitions);
        cr_assert(parcel_writer_add(&writer, name, chunk_called(name), &err), "%s", err.message);
    }
    cr_assert(parcel_writer_finish(&writer, &err), "%s", err.message);
    parcel_writer_free(&writer);
}

static struct slice get(struct parcel_reader *reader, struct chunk_name name) {
    struct slice bytes;
    cr_assert(parcel_reader_get(reader, name, &bytes, &err), "%s", err.message);
    return bytes;
}

Test(parcel, gives_each_chunk_back_in_any_order) {
    const uint32_t shapes[][3] = {{1, 1 << 20, 1 << 20}, {2, 300, 500}, {600, 200000, 1 << 20}};
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        uint32_t partitions = shapes[shape][0];
        write_parcel(partitions, shapes[shape][1]);
        struct parcel_reader *reader = parcel_reader_open(scratch_folder(), shapes[shape][2]);
        parcel_reader_plan(reader, 1);
        unsigned seed = 1;
        for (int turn = 0; turn < 3000; turn++) {
            struct chunk_name name =
                name_at(rand_r(&seed) % (RUNS * partitions * INDEXES), partitions);
            if (turn % 3 == 0)
                parcel_reader_fetch(reader, (struct chunk_name[]){name, name_at(0, 1)}, 2);
            cr_assert(slice_equal(get(reader, name), chunk_called(name)));
        }
        cr_assert_eq(get(reader, (struct chunk_name){OUTPUT, 0, 0, INDEXES}).size, 0);
        cr_assert_eq(get(reader, (struct chunk_name){.output = OUTPUT + 1}).size, 0);
        parcel_reader_close(reader);
    }
}

Test(parcel, with_any_damage_to_its_index_or_under_another_name_has_no_chunks) {
    write_parcel(1, 1 << 20);
    struct slice whole = scratch_read_bytes("0000000000000007");
    struct parcel_reader *reader = parcel_reader_open(scratch_folder(), 1 << 20);
    scratch_write_bytes("0000000000000008", whole);
    cr_assert_eq(get(reader, (struct chunk_name){.output = 8}).size, 0);
    cr_assert_gt(whole.size, 0);
    for (size_t place = 0; place < parcel_index_bytes(whole); place++) {
        struct buffer damaged = {0};
        buffer_append_slice(&damaged, whole);
        damaged.data[place] ^= 1;
        scratch_write_bytes("0000000000000007", buffer_slice(&damaged));
        cr_assert_eq(get(reader, name_at(0, 1)).size, 0, "byte %zu", place);
        buffer_free(&damaged);
    }
    parcel_reader_close(reader);
}

static void expect_whole(struct chunk_store *chunks, uint32_t runs) {
    struct chunk_name name = {.output = OUTPUT};
    for (uint32_t position = 0; position < runs * 2 * INDEXES; position++, name.index++) {
        cr_assert(chunk_store_seek(chunks, &name));
        cr_assert(chunk_names_equal(name, name_at(position, 2)));
        cr_assert(slice_equal(chunk_store_get(chunks, name), chunk_called(name)));
    }
    cr_assert_not(chunk_store_seek(chunks, &name));
}

Test(parcel, comes_in_order_from_a_store_that_is_partly_in_memory) {
    struct chunk_store *chunks = chunk_store_open(scratch_path("worker"), &err);
    chunk_store_allow_memory(chunks, 2000);
    for (uint32_t turn = 0; turn < RUNS * 2 * INDEXES; turn++) {
        struct chunk_name name = name_at(turn * 7 % (RUNS * 2 * INDEXES), 2);
        cr_assert(chunk_store_put(chunks, name, chunk_called(name), &err));
    }
    expect_whole(chunks, RUNS);
    chunk_store_drop_run(chunks, OUTPUT, RUNS - 1);
    cr_assert(chunk_store_seal(chunks, OUTPUT, &err));
    expect_whole(chunks, RUNS - 1);
    chunk_store_close(chunks, true);
    chunks = chunk_store_open(scratch_path("worker"), &err);
    expect_whole(chunks, RUNS - 1);
    chunk_store_close(chunks, false);
}
