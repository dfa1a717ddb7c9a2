#include "lua/journal/cuts.h"

size_t cuts_margin(const struct secret_list *secrets) {
    size_t margin = 0;
    LIST_EACH (secret, secrets) {
        if (secret->value.size - 1 > margin) margin = secret->value.size - 1;
    }
    return margin;
}

size_t cuts_after_secret(const struct secret_list *secrets, struct slice text, size_t offset) {
    size_t cut = offset;
    LIST_EACH (secret, secrets) {
        size_t reach = secret->value.size - 1;
        size_t start = offset > reach ? offset - reach : 0;
        struct slice near = slice_after(slice_at_most(text, offset + reach), start);
        const char *found = memmem(near.data, near.size, secret->value.data, secret->value.size);
        size_t end = found ? (size_t)(found - text.data) + secret->value.size : 0;
        if (end > cut) cut = end;
    }
    return cut;
}

static bool starts_a_secret(const struct secret_list *secrets, struct slice text) {
    LIST_EACH (secret, secrets) {
        if (text.size < secret->value.size && slice_starts_with(secret->value, text)) return true;
    }
    return false;
}

size_t cuts_last_safe(const struct secret_list *secrets, struct slice text) {
    size_t margin = cuts_margin(secrets);
    size_t cut = text.size > margin ? text.size - margin : 0;
    while (cut < text.size && !starts_a_secret(secrets, slice_after(text, cut))) cut++;
    return cuts_after_secret(secrets, text, cut);
}
