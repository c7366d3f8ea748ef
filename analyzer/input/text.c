#include "analyzer/input/text.h"

#include "base/utf8.h"

#include <string.h>

static bool starts_with(struct bytes bytes, const char *mark)
{
    return bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
}

bool text_is_utf16(struct bytes raw)
{
    return starts_with(raw, "\xff\xfe") || starts_with(raw, "\xfe\xff");
}

bool text_is_likely(struct bytes raw)
{
    const size_t bytes_per_control = 100;
    size_t controls = 0;
    for (size_t i = 0; i < raw.size; i++) {
        controls += raw.data[i] < ' ' && !strchr("\t\n\r\x1b", raw.data[i]);
    }
    return controls <= raw.size / bytes_per_control;
}

struct bytes text_decode(struct bytes raw, struct arena *arena)
{
    static const char UTF8_MARK[] = "\xef\xbb\xbf";
    if (starts_with(raw, UTF8_MARK)) {
        return (struct bytes){raw.data + strlen(UTF8_MARK), raw.size - strlen(UTF8_MARK)};
    }
    if (!text_is_utf16(raw)) {
        return raw;
    }
    char *text = ARENA_NEW(arena, char, 2 * raw.size);
    return text ? (struct bytes){(const uint8_t *)text, utf8_from_utf16(raw.data, raw.size, text)}
                : raw;
}
