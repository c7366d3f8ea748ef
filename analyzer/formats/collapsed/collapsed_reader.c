/* Collapsed stacks: "root;caller;leaf 42" on each line. The numbers have no unit. */
#include "analyzer/formats/demangle.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXPANSION_LIMIT ((size_t)2 << 30)
#define THREAD_MARK " tid="

enum {
    MAX_NUMBER = 32,
    MAX_STACK_DEPTH = 65536
};

struct piece {
    const char *start;
    size_t size;
};

struct collapsed {
    struct model *model;
    struct interner spellings; /* frames as the file writes them */
    ARRAY(uint32_t) frames_by_spelling;
    ARRAY(uint32_t) stack;
};

static struct piece trim(struct piece piece)
{
    while (piece.size > 0 && isspace((unsigned char)piece.start[piece.size - 1])) {
        piece.size--;
    }
    while (piece.size > 0 && isspace((unsigned char)*piece.start)) {
        piece = (struct piece){piece.start + 1, piece.size - 1};
    }
    return piece;
}

/* Takes the next line that is neither blank nor a comment off `text`. */
static bool next_line(struct piece *text, struct piece *line)
{
    while (text->size > 0) {
        size_t length = 0;
        while (length < text->size && text->start[length] != '\n' && text->start[length] != '\r') {
            length++;
        }
        *line = trim((struct piece){text->start, length});
        length += length < text->size;
        *text = (struct piece){text->start + length, text->size - length};
        if (line->size > 0 && *line->start != '#') {
            return true;
        }
    }
    return false;
}

/* Takes the number off the end of the line. */
static bool split_value(struct piece *line, double *value)
{
    size_t start = line->size;
    while (start > 0 && !isblank((unsigned char)line->start[start - 1])) {
        start--;
    }
    char number[MAX_NUMBER] = "";
    size_t length = line->size - start;
    if (start == 0 || length >= sizeof number) {
        return false;
    }
    memcpy(number, line->start + start, length);
    *line = trim((struct piece){line->start, start});
    return strlen(number) == length && quantity_parse(number, UNIT_NUMBER, value);
}

static struct piece decode(struct bytes raw, struct arena *arena)
{
    struct bytes text = text_decode(raw, arena);
    return (struct piece){(const char *)text.data, text.size};
}

static bool recognizes(struct bytes head)
{
    struct arena arena = {0};
    struct piece text = decode(head, &arena);
    bool is_binary = memchr(text.start, '\0', text.size) != NULL;
    size_t stacks = 0;
    size_t lone_frames = 0;
    size_t others = 0;
    double value;
    for (struct piece line; next_line(&text, &line);) {
        bool has_value = split_value(&line, &value);
        if (has_value && memchr(line.start, ';', line.size)) {
            stacks++;
        } else if (has_value && !memchr(line.start, ' ', line.size)) {
            lone_frames++;
        } else {
            others++;
        }
    }
    arena_release(&arena);
    return !is_binary && (stacks > 0 ? stacks + lone_frames >= others : lone_frames > 0 && !others);
}

/* async-profiler writes java/util/HashMap.put, and may add the kind of code, as in _[j]. */
static uint32_t make_frame(struct model *model, char *name)
{
    size_t length = strlen(name);
    char *suffix = length > strlen("_[j]") ? name + length - strlen("_[j]") : NULL;
    if (suffix && strncmp(suffix, "_[", strlen("_[")) == 0 && name[length - 1] == ']') {
        *suffix = '\0';
        length = (size_t)(suffix - name);
    }
    if (*name == '[' && name[length - 1] == ']') {
        return model_marker_frame(model, name);
    }
    const char *slash = strrchr(name, '/');
    if (slash && *name != '/' && slash[1] != '\0' && isupper((unsigned char)slash[1])) {
        for (char *at = name; (at = strchr(at, '/'));) {
            *at = '.';
        }
    }
    struct function function = {.name = demangle(model, model_string(model, name)),
                                .kind = strchr(name, '.') ? FUNCTION_PLAIN : FUNCTION_NATIVE};
    return model_frame(model, model_function(model, function), 0);
}

static uint32_t find_frame(struct collapsed *file, struct piece spelling)
{
    uint32_t id = interner_add(&file->spellings, spelling.start, spelling.size);
    if (id == file->frames_by_spelling.count) {
        char *name = strndup(spelling.start, spelling.size);
        file->model->failed |=
            !name || !ARRAY_APPEND(&file->frames_by_spelling, make_frame(file->model, name));
        free(name);
    }
    file->model->failed |= id >= file->frames_by_spelling.count;
    return file->model->failed ? 0 : file->frames_by_spelling.items[id];
}

/* Takes a first frame such as "[main tid=42]" off the line, and returns its thread. */
static uint32_t split_thread(struct model *model, struct piece *line)
{
    const char *end = memchr(line->start, ';', line->size);
    size_t size = end ? (size_t)(end - line->start) : 0;
    const char *mark = memmem(line->start, size, THREAD_MARK, strlen(THREAD_MARK));
    if (!mark || *line->start != '[') {
        return 0;
    }
    uint32_t name = model_string_sized(model, line->start + 1, (size_t)(mark - line->start) - 1);
    *line = (struct piece){line->start + size + 1, line->size - size - 1};
    return model_thread(model, name, (struct thread){.name = name, .is_java = true});
}

static void add_line(struct collapsed *file, struct piece line, double value)
{
    struct model *model = file->model;
    uint32_t context = model_simple_context(model, split_thread(model, &line), 0, 0);
    file->stack.count = 0;
    while (line.size > 0 && file->stack.count < MAX_STACK_DEPTH) {
        const char *separator = memrchr(line.start, ';', line.size);
        size_t start = separator ? (size_t)(separator - line.start) + 1 : 0;
        if (start < line.size) {
            uint32_t frame =
                find_frame(file, (struct piece){line.start + start, line.size - start});
            model->failed |= !ARRAY_APPEND(&file->stack, frame);
        }
        line.size = start - (start > 0);
    }
    if (line.size > 0) {
        model->failed |=
            !ARRAY_APPEND(&file->stack, model_marker_frame(model, TRUNCATED_FRAME_NAME));
    }
    struct event event = {.value = llround(value),
                          .samples = (uint32_t)fmin(value, UINT32_MAX),
                          .stack = model_stack(model, file->stack.items, file->stack.count),
                          .context = context};
    model_add_event(model, EVENT_CPU, event);
}

static bool read_collapsed(struct source *source, struct model *model, struct error *error)
{
    struct bytes raw;
    if (!source_contents(source, EXPANSION_LIMIT, &raw, error)) {
        return false;
    }
    model->is_untimed = true;
    model->events[EVENT_CPU].title = "Samples";
    model_set_unit(model, EVENT_CPU, UNIT_COUNT);
    struct arena arena = {0};
    struct collapsed file = {.model = model};
    struct piece text = decode(raw, &arena);
    size_t skipped = 0;
    double value;
    for (struct piece line; !model->failed && next_line(&text, &line);) {
        if (split_value(&line, &value)) {
            add_line(&file, line, value);
        } else {
            skipped++;
        }
    }
    if (skipped > 0) {
        model_warn(model, "%s: skipped %zu line%s without a plain number at the end.",
                   source_path(source), skipped, skipped == 1 ? "" : "s");
    }
    if (source_damage(source)) {
        model_warn(model, "%s is read only in part, as %s.", source_path(source),
                   source_damage(source));
    }
    model->failed |= arena.failed;
    free(file.stack.items);
    free(file.frames_by_spelling.items);
    interner_release(&file.spellings);
    arena_release(&arena);
    return true;
}

const struct reader collapsed_reader = {
    .name = "collapsed stacks",
    .evidence = READER_LINES,
    .recognizes = recognizes,
    .read = read_collapsed,
};
