/*
 * Decodes the stacks that a chunk's samples have. They are most of the bytes of a file of samples,
 * so they are read in the order in which they are stored.
 */
#include <stdlib.h>

#include "analyzer/formats/jfr/decode.h"
#include "jfr/block.h"
#include "jfr/plan.h"

/* async-profiler writes up to 100 MB as one chunk, where the JDK writes about 12 MB. */
#define MIN_DEFERRED_SIZE ((size_t)12 << 20) /* of a chunk's stacks */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15u
#define RECENT_FRAME_SHIFT (sizeof(uint64_t) * CHAR_BIT - RECENT_FRAME_BITS)
#define USUAL_FIELD_COUNT 4 /* method, line, bytecode index and type */

/* A frame's key is its method and line as they are stored. If those take more than eight bytes, it
 * is made from their values and has this bit, which the last byte of an integer never has. */
#define DECODED_KEY_BIT ((uint64_t)1 << 63)

enum slot {
    SLOT_METHOD,
    SLOT_LINE,
    SLOT_FRAME_TYPE,
    SLOT_COUNT,
};

struct stack_layout {
    const struct jfr_field *truncated; /* or NULL */
    const struct jfr_field *frames;    /* NULL unless they are structs with a method */
    struct jfr_plan frame;
    bool is_usual; /* a frame is four integers, of which the method and the line come first */
};

static struct stack_layout layout_of(const struct jfr_type *type)
{
    static const char *const names[SLOT_COUNT] = {"method", "lineNumber", "type"};
    const struct jfr_field *frames = jfr_type_field(type, "frames");
    struct stack_layout layout = {.truncated = jfr_type_field(type, "truncated")};

    if (frames && frames->is_array && !frames->is_pooled && type->kind == JFR_KIND_STRUCT &&
        frames->type->kind == JFR_KIND_STRUCT) {
        const struct jfr_type *frame = frames->type;
        jfr_plan_init(&layout.frame, frame, names, SLOT_COUNT);
        layout.frames = layout.frame.fields[SLOT_METHOD] ? frames : NULL;
        layout.is_usual = frame->has_only_integers && frame->field_count == USUAL_FIELD_COUNT &&
                          layout.frame.fields[SLOT_METHOD] == &frame->fields[0] &&
                          layout.frame.fields[SLOT_LINE] == &frame->fields[1];
    }
    return layout;
}

static struct raw_frame read_frame(const struct stack_layout *layout, struct jfr_cursor *cursor)
{
    struct jfr_slots slots = {0};

    jfr_plan_read(&layout->frame, cursor, &slots);
    jfr_plan_skip_rest(&layout->frame, cursor);
    int32_t line = (int32_t)slots.values[SLOT_LINE];
    return (struct raw_frame){slots.values[SLOT_METHOD], slots.values[SLOT_FRAME_TYPE],
                              line > 0 ? (uint32_t)line : 0};
}

/* Returns the frame's place in `part->frames`. Frames differ by method and line only. */
static uint32_t add_frame(struct stack_part *part, uint64_t key, struct raw_frame frame)
{
    uint32_t position = key_index_add(&part->frame_keys, key);

    part->failed |= position == NO_POSITION ||
                    (position == part->frames.count && !ARRAY_APPEND(&part->frames, frame));
    return position;
}

static uint32_t add_decoded_frame(struct stack_part *part, struct raw_frame frame)
{
    const struct decoded_chunk *decoded = part->decoded;
    const struct jfr_pool *methods = &decoded->chunk.pools[decoded->method_field->type->position];
    uint32_t method = key_index_find(&methods->keys, frame.method);

    return add_frame(part, DECODED_KEY_BIT | key_of_pair(method, frame.line), frame);
}

static uint32_t find_frame(struct stack_part *part, const struct stack_layout *layout, uint64_t key,
                           struct jfr_cursor bytes)
{
    uint32_t place = key_index_find(&part->frame_keys, key);

    return place != NO_POSITION ? place : add_frame(part, key, read_frame(layout, &bytes));
}

static uint64_t without_lowest(uint64_t bits)
{
    return bits & (bits - 1);
}

/*
 * Takes up to `max_count` frames from the block at the cursor, and returns how many. It decodes
 * only those that are new. A word past the end of the block must be readable.
 */
static size_t take_block(struct stack_part *part, const struct stack_layout *layout,
                         struct jfr_cursor *cursor, uint32_t *places, size_t max_count)
{
    const uint8_t *block = cursor->next;
    uint64_t ends = jfr_block_ends(block);
    size_t start = 0;
    size_t count = 0;

    while (count < max_count) {
        uint64_t from_line = without_lowest(ends);
        uint64_t from_type = without_lowest(without_lowest(from_line));
        if (from_type == 0) {
            break;
        }
        size_t key_size = (size_t)__builtin_ctzll(from_line) + 1 - start;
        if (key_size > sizeof(uint64_t)) {
            break;
        }
        uint64_t key = jfr_word_start(block + start, key_size);
        struct key_slot *recent = &part->recent_frames[key * GOLDEN_RATIO >> RECENT_FRAME_SHIFT];
        if (recent->key != key || recent->position_plus_one == 0) {
            struct jfr_cursor at = {block + start, cursor->end, false};
            *recent = (struct key_slot){key, find_frame(part, layout, key, at) + 1, 0};
        }
        places[count++] = recent->position_plus_one - 1;
        start = (size_t)__builtin_ctzll(from_type) + 1;
        ends = without_lowest(from_type);
    }
    cursor->next += start;
    return count;
}

static void add_frames(struct stack_part *part, const struct stack_layout *layout,
                       struct jfr_cursor cursor, size_t depth)
{
    uint32_t *places = part->stack_frames.items + part->stack_frames.count;

    for (size_t done = 0; done < depth;) {
        size_t count = 0;
        if (layout->is_usual && jfr_cursor_left(&cursor) >= JFR_BLOCK_SIZE + sizeof(uint64_t)) {
            count = take_block(part, layout, &cursor, places + done, depth - done);
        }
        if (count == 0) {
            places[done + count++] = add_decoded_frame(part, read_frame(layout, &cursor));
        }
        done += count;
    }
    part->stack_frames.count += depth;
}

/* The pool has checked that the constant is whole. So the cursor may reach to the end of the chunk,
 * which leaves room for whole blocks. A borrowed constant lies in another chunk. */
static struct jfr_cursor bytes_of(const struct jfr_chunk *chunk,
                                  const struct jfr_constant *constant)
{
    const struct jfr_header *header = &chunk->header;
    bool is_own = (uintptr_t)constant->bytes - (uintptr_t)header->bytes < header->size;

    return (struct jfr_cursor){
        constant->bytes, is_own ? header->bytes + header->size : constant->bytes + constant->size,
        false};
}

/* Returns a cursor at a field of a stack; for NULL, one that has no bytes. */
static struct jfr_cursor field_of(const struct stack_part *part, struct jfr_cursor stack,
                                  const struct jfr_field *field)
{
    if (!field) {
        return (struct jfr_cursor){stack.end, stack.end, true};
    }
    for (const struct jfr_field *before = part->decoded->stack_type->fields; before < field;
         before++) {
        jfr_skip_field(&stack, before);
    }
    return stack;
}

static void add_stack(struct stack_part *part, const struct stack_layout *layout,
                      struct jfr_cursor bytes, struct raw_stack *stack)
{
    struct jfr_cursor flag = field_of(part, bytes, layout->truncated);
    struct jfr_cursor frames = field_of(part, bytes, layout->frames);
    size_t depth = layout->frames ? jfr_cursor_count(&frames) : 0;
    bool is_truncated = jfr_cursor_byte(&flag) != 0 || depth > MAX_STACK_DEPTH;

    depth = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    if (!ARRAY_RESERVE(&part->stack_frames, part->stack_frames.count + depth + 1)) {
        part->failed = true;
        return;
    }
    stack->depth = (uint16_t)(depth + is_truncated);
    stack->leaf_type = NO_ID;
    if (depth > 0) {
        struct jfr_cursor leaf = frames;
        stack->leaf_type = (uint32_t)read_frame(layout, &leaf).frame_type;
        add_frames(part, layout, frames, depth);
    }
    if (is_truncated) {
        part->stack_frames.items[part->stack_frames.count++] = TRUNCATED_FRAME;
    }
}

static const struct jfr_pool *pool_of_stacks(const struct decoded_chunk *decoded)
{
    return &decoded->chunk.pools[decoded->stack_type->position];
}

void decode_stack_part(const struct decoded_chunk *decoded, struct stack_part *part, size_t first,
                       size_t end)
{
    const struct jfr_constant *constants = pool_of_stacks(decoded)->constants.items;
    struct stack_layout layout = layout_of(decoded->stack_type);

    part->decoded = decoded;
    part->first = first;
    part->end = end;
    part->stack_frames.count = 0;
    for (size_t i = first; i < end && !part->failed; i++) {
        if (decoded->stacks[i].is_used) {
            add_stack(part, &layout, bytes_of(&decoded->chunk, &constants[i]), &decoded->stacks[i]);
        }
    }
}

void stack_part_release(struct stack_part *part)
{
    free(part->stack_frames.items);
    free(part->frames.items);
    free(part->frame_ids.items);
    key_index_release(&part->frame_keys);
}

static size_t size_of_used_stacks(const struct decoded_chunk *decoded)
{
    const struct jfr_constant *constants = pool_of_stacks(decoded)->constants.items;
    size_t size = 0;

    for (size_t i = 0; i < decoded->stack_count; i++) {
        size += decoded->stacks[i].is_used ? constants[i].size : 0;
    }
    return size;
}

static bool has_pooled_stacks(const struct raw_samples *raw)
{
    return raw->samples.count > 0 && raw->stack_field && raw->stack_field->is_pooled;
}

/* Replaces each sample's key by the place of its stack, and marks that stack as used. */
static void find_stacks(struct decoded_chunk *decoded, struct raw_samples *raw)
{
    static const struct key_index no_keys = {0};
    bool has_pool = has_pooled_stacks(raw) && raw->stack_field->type == decoded->stack_type;
    const struct key_index *keys = has_pool ? &pool_of_stacks(decoded)->keys : &no_keys;

    for (size_t i = 0; i < raw->samples.count; i++) {
        struct raw_sample *sample = &raw->samples.items[i];
        if (i + KEY_PREFETCH_DISTANCE < raw->samples.count) {
            key_index_prefetch(keys, sample[KEY_PREFETCH_DISTANCE].stack_key);
        }
        uint32_t position = key_index_find(keys, sample->stack_key);
        if (position != NO_POSITION) {
            decoded->stacks[position].is_used = true;
        } else if (sample->stack_key != 0) {
            decoded->samples_without_pool += 1 + (size_t)sample->repeats;
        }
        sample->stack = position == NO_POSITION ? NO_ID : position;
    }
}

void decode_stacks(struct decoded_chunk *decoded)
{
    for (size_t i = 0; i < MAX_SAMPLE_TYPES && !decoded->stack_type; i++) {
        if (has_pooled_stacks(&decoded->by_type[i])) {
            decoded->stack_type = decoded->by_type[i].stack_field->type;
            decoded->stack_count = pool_of_stacks(decoded)->constants.count;
        }
    }
    decoded->stacks = calloc(decoded->stack_count + 1, sizeof(*decoded->stacks));
    if (!decoded->stacks) {
        decoded->failed = true;
        return;
    }
    for (size_t i = 0; i < MAX_SAMPLE_TYPES; i++) {
        find_stacks(decoded, &decoded->by_type[i]);
    }
    if (decoded->stack_type) {
        struct stack_layout layout = layout_of(decoded->stack_type);
        decoded->method_field = layout.frame.fields[SLOT_METHOD];
        decoded->frame_type_field = layout.frame.fields[SLOT_FRAME_TYPE];
        decoded->defers_stacks = size_of_used_stacks(decoded) >= MIN_DEFERRED_SIZE;
    }
    if (decoded->stack_type && !decoded->defers_stacks) {
        decode_stack_part(decoded, &decoded->all_stacks, 0, decoded->stack_count);
    }
}
