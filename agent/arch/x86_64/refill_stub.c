/*
 * MacroAssembler::tlab_refill starts by working out the TLAB's free room. Later it takes memory
 * from eden, with two jumps to the code that calls the JVM. Where eden allows no such thing, the
 * JVM puts a jump to that code before it all, and the bypass is the same jump.
 */
#include "agent/arch/refill_stub.h"

#include <string.h>

#include "agent/arch/x86_64/instruction.h"

#define THREAD_REGISTER 15
#define MAX_INSTRUCTION_BYTES 15
#define LOAD 0x8b
#define SUBTRACT 0x2b
#define SHIFT 0xc1
#define COMPARE 0x3b
#define JUMP_IF_BELOW (OPCODE_TWO_BYTE + 0x82)
#define JUMP_IF_ABOVE (OPCODE_TWO_BYTE + 0x87)
#define JUMP_IF_LESS_OR_EQUAL (OPCODE_TWO_BYTE + 0x8e)
#define NEAR_JUMP 0xe9
#define NEAR_JUMP_BYTES 5

struct reader {
    uintptr_t next, end;
    struct instruction op;
};

static bool read_next(struct reader *reader)
{
    if (reader->next + MAX_INSTRUCTION_BYTES > reader->end ||
        !instruction_decode(&reader->op, (const uint8_t *)reader->next)) {
        return false;
    }
    reader->next += (uintptr_t)reader->op.length;
    return true;
}

static bool next_is(struct reader *reader, int opcode)
{
    return read_next(reader) && reader->op.opcode == opcode;
}

static bool next_loads(struct reader *reader, int offset)
{
    return next_is(reader, LOAD) && reader->op.in_memory && reader->op.base == THREAD_REGISTER &&
           reader->op.displacement == offset;
}

static bool is_at_refill(struct reader reader, int top_offset, int end_offset)
{
    return next_loads(&reader, top_offset) && next_loads(&reader, end_offset) &&
           next_is(&reader, SUBTRACT) && next_is(&reader, SHIFT) && next_is(&reader, COMPARE) &&
           next_is(&reader, JUMP_IF_LESS_OR_EQUAL);
}

/* The target of the next such jump, or 0. */
static uintptr_t find_jump(struct reader *reader, int opcode)
{
    while (read_next(reader)) {
        if (reader->op.opcode == opcode) {
            return reader->next + (uintptr_t)reader->op.immediate;
        }
    }
    return 0;
}

bool arch_find_refill_bypass(struct refill_bypass *bypass, uintptr_t start, uintptr_t end,
                             int top_offset, int end_offset)
{
    struct reader reader = {.next = start, .end = end};
    while (!is_at_refill(reader, top_offset, end_offset)) {
        if (!read_next(&reader)) {
            return false;
        }
    }
    bypass->address = reader.next;
    uintptr_t target = find_jump(&reader, JUMP_IF_BELOW);
    if (target != find_jump(&reader, JUMP_IF_ABOVE) || target <= reader.next || target >= end) {
        return false;
    }
    uint8_t bytes[sizeof bypass->word];
    int32_t distance = (int32_t)(target - (bypass->address + NEAR_JUMP_BYTES));
    memcpy(bytes, (const void *)bypass->address, sizeof bytes);
    bytes[0] = NEAR_JUMP;
    memcpy(bytes + 1, &distance, sizeof distance);
    memcpy(&bypass->word, bytes, sizeof bytes);
    return true;
}
