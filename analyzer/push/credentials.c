#include "analyzer/push/credentials.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n"

bool is_one_line(const char *text)
{
    while (*text && !iscntrl((unsigned char)*text)) {
        text++;
    }
    return !*text;
}

static bool read_file(const char *path, char text[SECRET_SIZE], size_t *size, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        return error_from_errno(error, path, "open it");
    }
    *size = fread(text, 1, SECRET_SIZE - 1, file);
    text[*size] = '\0';
    bool is_read = !ferror(file) || error_from_errno(error, path, "read it");
    fclose(file);
    return is_read;
}

static void trim(char *text)
{
    const char *start = text;
    start += strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) ? 0 : strlen(BYTE_ORDER_MARK);
    start += strspn(start, WHITE_SPACE);
    size_t length = strlen(start);
    while (length > 0 && strchr(WHITE_SPACE, start[length - 1])) {
        length--;
    }
    memmove(text, start, length);
    text[length] = '\0';
}

bool secret_read(struct secret secret, char text[SECRET_SIZE], struct error *error)
{
    const char *origin = secret.path ? secret.path : secret.variable;
    size_t size = 0;
    if (!secret.path) {
        const char *value = getenv(secret.variable);
        size = (size_t)snprintf(text, SECRET_SIZE, "%s", value ? value : "");
    } else if (!read_file(secret.path, text, &size, error)) {
        return false;
    }
    if (size >= SECRET_SIZE - 1) {
        return error_set(error, origin, "a secret has at most %d bytes", SECRET_SIZE - 2);
    }
    bool has_zero_byte = strlen(text) != size;
    trim(text);
    if (has_zero_byte || !is_one_line(text)) {
        return error_set(error, origin, "a secret is one line of UTF-8 text");
    }
    return *text || !secret.path || error_set(error, origin, "the file is empty");
}
