#include "lua/journal/shadows.h"

#include "core/base/memory.h"

struct patch {
    uint64_t offset;
    struct buffer bytes;
};

struct shadow *shadow_create(const char *original_path, uint64_t original_bytes,
                             struct progress now) {
    struct shadow *shadow = memory_zeroed(1, sizeof *shadow);
    shadow->users = 1;
    shadow->birth = now;
    shadow->original_path = memory_copy_text(original_path);
    shadow->size = shadow->original_bytes = original_bytes;
    return shadow;
}

struct shadow *shadow_share(struct shadow *shadow) {
    if (shadow) shadow->users++;
    return shadow;
}

static void drop_patches(struct shadow *shadow) {
    LIST_EACH (patch, &shadow->patches) buffer_free(&patch->bytes);
    LIST_FREE(&shadow->patches);
    shadow->held_bytes = 0;
}

void shadow_release(struct shadow *shadow) {
    if (!shadow || --shadow->users > 0) return;
    drop_patches(shadow);
    free(shadow->original_path);
    free(shadow);
}

bool shadow_is_current(const struct shadow *shadow, struct progress now) {
    if (shadow->birth.commands != now.commands) return false;
    return shadow->is_own || shadow->birth.moment == now.moment;
}

void shadow_truncate(struct shadow *shadow, struct progress now) {
    shadow->birth = now;
    shadow->is_own = true;
    drop_patches(shadow);
    shadow->size = shadow->original_bytes = 0;
    shadow->is_unknown = false;
}

void shadow_write(struct shadow *shadow, uint64_t offset, struct slice bytes) {
    if (offset + bytes.size > shadow->size) shadow->size = offset + bytes.size;
    shadow->held_bytes += bytes.size;
    if (shadow->is_unknown || shadow->held_bytes > SHADOW_LIMIT_BYTES) {
        shadow->is_unknown = true;
        drop_patches(shadow);
        return;
    }
    struct patch_list *patches = &shadow->patches;
    const struct patch *last = patches->count ? &patches->items[patches->count - 1] : NULL;
    if (!last || last->offset + last->bytes.size != offset) {
        LIST_PUSH(patches, (struct patch){.offset = offset});
    }
    buffer_append_slice(&patches->items[patches->count - 1].bytes, bytes);
}

void shadow_overlay(const struct shadow *shadow, uint64_t offset, char *bytes, size_t size) {
    LIST_EACH (patch, &shadow->patches) {
        uint64_t start = patch->offset > offset ? patch->offset : offset;
        uint64_t end = patch->offset + patch->bytes.size;
        if (end > offset + size) end = offset + size;
        if (start >= end) continue;
        memcpy(bytes + (start - offset), patch->bytes.data + (start - patch->offset), end - start);
    }
}

void shadows_free(struct shadows *shadows) {
    LIST_EACH (shadow, &shadows->list) shadow_release(*shadow);
    LIST_FREE(&shadows->list);
    catalog_free(&shadows->paths);
}

struct shadow *shadows_find(const struct shadows *shadows, const char *path) {
    size_t number;
    if (!catalog_find(&shadows->paths, slice_of_text(path), &number)) return NULL;
    return shadows->list.items[number];
}

void shadows_put(struct shadows *shadows, const char *path, struct shadow *shadow) {
    size_t number;
    if (!catalog_find(&shadows->paths, slice_of_text(path), &number)) {
        number = catalog_add(&shadows->paths, slice_of_text(path));
        LIST_PUSH(&shadows->list, NULL);
    }
    shadow_release(shadows->list.items[number]);
    shadows->list.items[number] = shadow;
}
