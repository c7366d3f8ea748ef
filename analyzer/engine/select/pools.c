#include "analyzer/engine/select/pools.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"

enum {
    MIN_HASH_DIGITS = 6, /* more than a port has */
    MIN_HEX_HASH_DIGITS = 8,
    UUID_LENGTH = 36,
};

const char *name_exact_pool(struct arena *arena, const char *thread)
{
    const char *hash = strchr(thread, '@');
    if (hash && isxdigit((unsigned char)hash[1])) {
        return arena_format(arena, "%.*s@*", (int)(hash - thread), thread);
    }
    size_t end = strlen(thread);
    while (end > 0 && !isdigit((unsigned char)thread[end - 1])) {
        end--;
    }
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)thread[start - 1])) {
        start--;
    }
    /* The digit in "G1 Service" or "C2 CompilerThread" is part of a word. */
    bool is_in_word = start > 0 && isalpha((unsigned char)thread[start - 1]) && thread[end];
    if (start == end || is_in_word) {
        return thread;
    }
    return arena_format(arena, "%.*s*%s", (int)start, thread, thread + end);
}

static bool follows(const char *name, const char *at, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(at - name) >= length && strncmp(at - length, word, length) == 0;
}

/* The length of the hash or UUID that starts at this place in the name, or 0. */
static size_t hash_length(const char *name, const char *at)
{
    size_t digits = strspn(at, DIGITS);
    size_t hex = strspn(at, HEX_DIGITS);
    bool starts_word = at == name || !isalnum((unsigned char)at[-1]);
    if (starts_word && hex == MIN_HEX_HASH_DIGITS && strspn(at, HEX_DIGITS "-") >= UUID_LENGTH) {
        return UUID_LENGTH;
    }
    if (starts_word && hex >= MIN_HEX_HASH_DIGITS && strcspn(at, DIGITS) < hex &&
        !isalnum((unsigned char)at[hex])) {
        return hex;
    }
    return digits >= MIN_HASH_DIGITS ? digits : 0;
}

const char *name_pool(struct arena *arena, const char *thread)
{
    size_t length = strcspn(thread, "@");
    char *plain = arena_allocate(arena, strlen(thread) + 1, 1);
    if (!plain) {
        return thread;
    }
    char *end = plain;
    bool has_hash = false;
    for (const char *at = thread; at < thread + length;) {
        size_t skipped = hash_length(thread, at);
        has_hash |= skipped > 0;
        if (skipped == 0 && isdigit((unsigned char)*at)) {
            /* Spark's "task 3.0 in stage 12.0", and Jetty's "qtp1234567-18-acceptor-0". */
            bool is_task = follows(thread, at, "task ") || follows(thread, at, "stage ");
            skipped = is_task ? strspn(at, DIGITS ".") : has_hash ? strspn(at, DIGITS) : 0;
        }
        *end++ = (char)(skipped > 0 ? '*' : *at);
        at += skipped > 0 ? skipped : 1;
    }
    memcpy(end, thread + length, strlen(thread + length) + 1);
    return has_hash && !thread[length] ? plain : name_exact_pool(arena, plain);
}
