#include "agent/writer/fingerprint.h"

#include <classfile_constants.h>
#include <stdlib.h>

#include "profile/format.h"

/* See HookInserter.java: how many instructions push the arguments of each call. */
#define HOOK_ENTER_ARGUMENTS 5
#define HOOK_EXIT_ARGUMENTS 3

/* iload_0 to iload_3, and so on for each type. */
#define SHORT_FORMS 4

struct line_sum {
    uint32_t number;
    uint32_t shape;
    uint32_t detail;
};

struct instruction {
    uint16_t start;
    uint16_t line; /* a position in `sums` */
};

struct walk {
    const struct bytecode *code;
    struct instruction *kept;
    size_t kept_count;
    struct line_sum *sums; /* by rising number */
    size_t sum_count;
    uint16_t *line_starts; /* by bci: the position in `sums`, + 1, of a line that starts there */
    bool has_failed;
};

/* What an instruction adds to the hashes. */
struct meaning {
    uint32_t opcode;
    uint32_t operand; /* what it refers to, or the number that it holds */
    uint32_t wiring;  /* a local's slot or a jump's target, which an edit elsewhere changes */
};

/* Reads a signed number. */
static int32_t read_at(struct walk *walk, size_t at, size_t size)
{
    if (at + size > walk->code->size) {
        walk->has_failed = true;
        return 0;
    }
    uint32_t value = walk->code->bytes[at] & 0x80 ? UINT32_MAX : 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | walk->code->bytes[at + i];
    }
    return (int32_t)value;
}

static uint32_t constant_at(struct walk *walk, size_t at, size_t size)
{
    size_t index = (uint32_t)read_at(walk, at, size) & (size == 1 ? UINT8_MAX : UINT16_MAX);
    walk->has_failed |= !constants_have(&walk->code->constants, index);
    return walk->has_failed ? 0 : walk->code->constants.hashes[index];
}

/* Where a switch's numbers start, after its padding. */
static size_t switch_start(size_t at)
{
    return (at + 4) & ~(size_t)3;
}

static size_t length_at(struct walk *walk, size_t at)
{
    static const uint8_t LENGTHS[JVM_OPC_MAX + 1] = JVM_OPCODE_LENGTH_INITIALIZER;
    uint8_t opcode = walk->code->bytes[at];
    size_t table = switch_start(at);
    int64_t length = opcode <= JVM_OPC_MAX ? LENGTHS[opcode] : 0;
    if (opcode == JVM_OPC_wide) {
        length = (uint8_t)read_at(walk, at + 1, 1) == JVM_OPC_iinc ? 6 : 4;
    } else if (opcode == JVM_OPC_tableswitch) {
        int64_t cases = (int64_t)read_at(walk, table + 8, 4) - read_at(walk, table + 4, 4) + 1;
        length = cases < 0 ? 0 : (int64_t)(table - at) + 12 + 4 * cases;
    } else if (opcode == JVM_OPC_lookupswitch) {
        int64_t cases = read_at(walk, table + 4, 4);
        length = cases < 0 ? 0 : (int64_t)(table - at) + 8 + 8 * cases;
    }
    walk->has_failed |= length <= 0 || (uint64_t)length > walk->code->size - at;
    return walk->has_failed ? 0 : (size_t)length;
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t first = ((const struct line_sum *)left)->number;
    uint32_t second = ((const struct line_sum *)right)->number;
    return (first > second) - (first < second);
}

static void list_lines(struct walk *walk)
{
    const struct bytecode *code = walk->code;
    for (size_t i = 0; i < code->line_count; i++) {
        walk->sums[i].number = (uint32_t)code->lines[i].number;
    }
    qsort(walk->sums, code->line_count, sizeof *walk->sums, compare_numbers);
    for (size_t i = 0; i < code->line_count; i++) {
        if (i == 0 || walk->sums[i].number != walk->sums[walk->sum_count - 1].number) {
            walk->sums[walk->sum_count++] = walk->sums[i];
        }
    }
    /* Backwards, as the first of two entries for one bci is the one that a sample gets. */
    for (size_t i = code->line_count; i-- > 0;) {
        struct line_sum key = {.number = (uint32_t)code->lines[i].number};
        const struct line_sum *sum =
            bsearch(&key, walk->sums, walk->sum_count, sizeof key, compare_numbers);
        if (sum != NULL && (size_t)code->lines[i].first_bci < code->size) {
            walk->line_starts[code->lines[i].first_bci] = (uint16_t)(sum - walk->sums + 1);
        }
    }
}

static void keep_own_instructions(struct walk *walk)
{
    const uint8_t *bytes = walk->code->bytes;
    uint16_t line = 0;
    bool stores_token = false;
    for (size_t at = 0; at < walk->code->size && !walk->has_failed; at += length_at(walk, at)) {
        line = walk->line_starts[at] > 0 ? walk->line_starts[at] - 1 : line;
        uint32_t callee = bytes[at] == JVM_OPC_invokestatic ? constant_at(walk, at + 1, 2) : 0;
        if (callee == CONSTANT_HOOK_ENTER && walk->kept_count >= HOOK_ENTER_ARGUMENTS) {
            walk->kept_count -= HOOK_ENTER_ARGUMENTS;
        } else if (callee == CONSTANT_HOOK_EXIT && walk->kept_count >= HOOK_EXIT_ARGUMENTS) {
            walk->kept_count -= HOOK_EXIT_ARGUMENTS;
            if (bytes[walk->kept[walk->kept_count].start] == JVM_OPC_dup) {
                return; /* the hook's exception handler, which follows the method's own code */
            }
        } else if (!stores_token) {
            walk->kept[walk->kept_count++] = (struct instruction){(uint16_t)at, line};
        }
        stores_token = callee == CONSTANT_HOOK_ENTER;
    }
}

/* A jump's target as a count of instructions, which unlike a bci does not depend on their sizes. */
static uint32_t target_of(const struct walk *walk, size_t at, int32_t offset)
{
    size_t low = 0;
    for (size_t high = walk->kept_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (walk->kept[middle].start < (int64_t)at + offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (uint32_t)low;
}

static struct meaning switch_meaning(struct walk *walk, size_t at)
{
    struct meaning meaning = {.opcode = walk->code->bytes[at]};
    size_t words = (at + length_at(walk, at) - switch_start(at)) / 4;
    for (size_t i = 0; i < words && !walk->has_failed; i++) {
        int32_t word = read_at(walk, switch_start(at) + 4 * i, 4);
        bool is_target =
            i == 0 || (i >= 3 && (meaning.opcode == JVM_OPC_tableswitch || i % 2 == 1));
        if (is_target) {
            meaning.wiring = hash_step(meaning.wiring, target_of(walk, at, word));
        } else {
            meaning.operand = hash_step(meaning.operand, (uint32_t)word);
        }
    }
    return meaning;
}

static bool is_between(uint32_t opcode, uint32_t first, uint32_t last)
{
    return opcode >= first && opcode <= last;
}

static bool names_class_or_member(uint32_t opcode)
{
    return is_between(opcode, JVM_OPC_getstatic, JVM_OPC_new) || opcode == JVM_OPC_anewarray ||
           opcode == JVM_OPC_checkcast || opcode == JVM_OPC_instanceof ||
           opcode == JVM_OPC_multianewarray;
}

/* An instruction's short and wide forms mean the same. */
static struct meaning meaning_at(struct walk *walk, size_t at)
{
    size_t width = walk->code->bytes[at] == JVM_OPC_wide ? 2 : 1;
    uint32_t opcode = (uint8_t)read_at(walk, at + width - 1, 1);
    if (is_between(opcode, JVM_OPC_iload_0, JVM_OPC_aload_3) ||
        is_between(opcode, JVM_OPC_istore_0, JVM_OPC_astore_3)) {
        bool is_load = opcode <= JVM_OPC_aload_3;
        uint32_t form = opcode - (is_load ? JVM_OPC_iload_0 : JVM_OPC_istore_0);
        return (struct meaning){(is_load ? JVM_OPC_iload : JVM_OPC_istore) + form / SHORT_FORMS, 0,
                                form % SHORT_FORMS};
    }
    if (is_between(opcode, JVM_OPC_iload, JVM_OPC_aload) || opcode == JVM_OPC_iinc ||
        is_between(opcode, JVM_OPC_istore, JVM_OPC_astore) || opcode == JVM_OPC_ret) {
        int32_t step = opcode == JVM_OPC_iinc ? read_at(walk, at + 2 * width, width) : 0;
        return (struct meaning){opcode, (uint32_t)step, (uint32_t)read_at(walk, at + width, width)};
    }
    if (is_between(opcode, JVM_OPC_ldc, JVM_OPC_ldc2_w)) {
        return (struct meaning){JVM_OPC_ldc,
                                constant_at(walk, at + 1, opcode == JVM_OPC_ldc ? 1 : 2), 0};
    }
    if (is_between(opcode, JVM_OPC_ifeq, JVM_OPC_jsr) ||
        is_between(opcode, JVM_OPC_ifnull, JVM_OPC_jsr_w)) {
        bool is_far = opcode >= JVM_OPC_goto_w;
        return (struct meaning){is_far ? opcode - JVM_OPC_goto_w + JVM_OPC_goto : opcode, 0,
                                target_of(walk, at, read_at(walk, at + 1, is_far ? 4 : 2))};
    }
    if (opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch) {
        return switch_meaning(walk, at);
    }
    if (opcode == JVM_OPC_bipush || opcode == JVM_OPC_sipush || opcode == JVM_OPC_newarray) {
        return (struct meaning){
            opcode, (uint32_t)read_at(walk, at + 1, opcode == JVM_OPC_sipush ? 2 : 1), 0};
    }
    return (struct meaning){opcode,
                            names_class_or_member(opcode) ? constant_at(walk, at + 1, 2) : 0, 0};
}

static uint32_t add_up(struct walk *walk)
{
    uint32_t whole = 0;
    for (size_t i = 0; i < walk->kept_count && !walk->has_failed; i++) {
        struct meaning meaning = meaning_at(walk, walk->kept[i].start);
        uint32_t hash = hash_step(hash_step(0, meaning.opcode), meaning.operand);
        struct line_sum *sum = &walk->sums[walk->kept[i].line];
        whole = hash_step(hash_step(whole, hash), meaning.wiring);
        sum->detail = hash_step(sum->detail, hash);
        if (is_between(meaning.opcode, JVM_OPC_invokevirtual, JVM_OPC_anewarray)) {
            sum->shape = hash_step(sum->shape, hash);
        }
    }
    return whole != 0 ? whole : 1;
}

static void put_lines(struct fingerprint *fingerprint, const struct walk *walk,
                      struct account *account)
{
    size_t count = walk->sum_count;
    fingerprint->line_count = count;
    fingerprint->line_steps = memory_allocate(account, count * (sizeof(uint32_t) + LINE_HASH_SIZE));
    fingerprint->line_hashes = (uint8_t *)(fingerprint->line_steps + count);
    for (size_t i = 0; i < count; i++) {
        const struct line_sum *sum = &walk->sums[i];
        uint32_t hash = (sum->shape & LINE_SHAPE_MASK) | (sum->detail & ~LINE_SHAPE_MASK);
        fingerprint->line_steps[i] = i > 0 ? sum->number - sum[-1].number : 0;
        fingerprint->line_hashes[LINE_HASH_SIZE * i] = (uint8_t)hash;
        fingerprint->line_hashes[LINE_HASH_SIZE * i + 1] = (uint8_t)(hash >> 8);
    }
}

struct fingerprint fingerprint_of(const struct bytecode *code, struct account *account)
{
    struct fingerprint fingerprint = {0};
    if (code->size == 0 || code->size > MAX_CODE_SIZE || code->line_count == 0 ||
        code->line_count > MAX_CODE_SIZE) {
        return fingerprint;
    }
    struct walk walk = {.code = code};
    walk.sums =
        memory_allocate(account, code->line_count * sizeof *walk.sums +
                                     code->size * (sizeof *walk.kept + sizeof *walk.line_starts));
    walk.kept = (struct instruction *)(walk.sums + code->line_count);
    walk.line_starts = (uint16_t *)(walk.kept + code->size);
    list_lines(&walk);
    keep_own_instructions(&walk);
    uint32_t whole = add_up(&walk);
    if (!walk.has_failed) {
        fingerprint.whole = whole;
        put_lines(&fingerprint, &walk, account);
    }
    memory_free(account, walk.sums);
    return fingerprint;
}

void fingerprint_release(struct fingerprint *fingerprint, struct account *account)
{
    memory_free(account, fingerprint->line_steps);
    *fingerprint = (struct fingerprint){0};
}
