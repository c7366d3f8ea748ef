#include "analyzer/input/text.h"

#include <iconv.h>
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
    size_t room = 2 * raw.size;
    char *text = ARENA_NEW(arena, char, room);
    iconv_t converter = text ? iconv_open("UTF-8", "UTF-16") : (iconv_t)-1;
    if (converter == (iconv_t)-1) {
        return raw;
    }
    char *input = (char *)raw.data;
    char *end = text;
    iconv(converter, &input, &raw.size, &end, &room);
    iconv_close(converter);
    return (struct bytes){(const uint8_t *)text, (size_t)(end - text)};
}
