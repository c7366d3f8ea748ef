#include "agent/arch/x86_64/instruction.h"

#define MAX_LENGTH 15
#define REX_W 8
#define REX_R 4
#define REX_X 2
#define REX_B 1

/*
 * What follows each opcode, 16 opcodes a row:
 *   .  nothing      m  ModRM           b  8-bit immediate      B  ModRM and b
 *   w  16 bits      z  16 or 32 bits   Z  ModRM and z          v  16, 32 or 64 bits
 *   q  64 bits      d  32 bits         t  ModRM, and b or z if the instruction is TEST
 *   p  a prefix     ?  not known
 */
static const char one_byte_forms[] = "mmmmbz??mmmmbz??"
                                     "mmmmbz??mmmmbz??"
                                     "mmmmbzp?mmmmbzp?"
                                     "mmmmbzp?mmmmbzp?"
                                     "????????????????"
                                     "................"
                                     "???mppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZ?Bmmmmmmmmmmmm"
                                     "..........?....."
                                     "qqqq....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.??BZ?.w..b?."
                                     "mmmm???.mmmmmmmm"
                                     "bbbbbbbbdd?b...."
                                     "p.pp..tt......mm";

static const char two_byte_forms[] = "mmmm?.....?.?m??"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmm????mmmmmmmm"
                                     "......?.????????"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBm??...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

enum opcode_map {
    MAP_0F = 1,
    MAP_0F38 = 2,
    MAP_0F3A = 3,
};

struct decoder {
    const uint8_t *next;
    int rex;
    bool narrow;
};

static int64_t read_signed(struct decoder *decoder, int size)
{
    uint64_t bits = 0;
    for (int i = 0; i < size; i++) {
        bits |= (uint64_t)*decoder->next++ << (8 * i);
    }
    uint64_t sign = size > 0 ? UINT64_C(1) << (8 * size - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

static int extend(const struct decoder *decoder, int field, int rex_bit)
{
    return (field & 7) | ((decoder->rex & rex_bit) != 0 ? 8 : 0);
}

static char read_escaped_opcode(struct decoder *decoder, struct instruction *out, int map)
{
    int opcode = *decoder->next++;
    out->opcode = OPCODE_OTHER + opcode;
    if (map == MAP_0F) {
        return two_byte_forms[opcode];
    }
    return map == MAP_0F3A ? 'B' : 'm';
}

/* Returns the opcode's form. */
static char read_opcode(struct decoder *decoder, struct instruction *out)
{
    int first = *decoder->next++;
    int second = *decoder->next;
    switch (first) {
    case 0xc5: /* two-byte VEX */
        decoder->next += 1;
        return read_escaped_opcode(decoder, out, MAP_0F);
    case 0xc4: /* three-byte VEX */
        decoder->next += 2;
        return read_escaped_opcode(decoder, out, second & 0x1f);
    case 0x62: /* EVEX */
        decoder->next += 3;
        return read_escaped_opcode(decoder, out, second & 7);
    case 0x0f:
        decoder->next += 1;
        if (second == 0x38 || second == 0x3a) {
            return read_escaped_opcode(decoder, out, second == 0x38 ? MAP_0F38 : MAP_0F3A);
        }
        out->opcode = OPCODE_TWO_BYTE + second;
        return two_byte_forms[second];
    default:
        out->opcode = first;
        out->base = extend(decoder, first, REX_B);
        return one_byte_forms[first];
    }
}

static void read_operands(struct decoder *decoder, struct instruction *out)
{
    int modrm = *decoder->next++;
    int mode = modrm >> 6;
    out->reg = extend(decoder, modrm >> 3, REX_R);
    out->base = extend(decoder, modrm, REX_B);
    out->in_memory = mode != 3;
    if (!out->in_memory) {
        return;
    }
    bool has_sib = (modrm & 7) == 4;
    if (has_sib) {
        int sib = *decoder->next++;
        int index = extend(decoder, sib >> 3, REX_X);
        out->index = index == 4 ? REGISTER_NONE : index;
        out->scale = 1 << (sib >> 6);
        out->base = extend(decoder, sib, REX_B);
    }
    if (mode == 0 && (out->base & 7) == 5) {
        out->base = has_sib ? REGISTER_NONE : REGISTER_RIP;
        out->displacement = read_signed(decoder, 4);
    } else if (mode != 0) {
        out->displacement = read_signed(decoder, mode == 1 ? 1 : 4);
    }
}

static int immediate_size(const struct decoder *decoder, const struct instruction *out, char form)
{
    int operand_size = decoder->narrow && !out->wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'd':
        return 4;
    case 'q':
        return 8;
    case 'z':
    case 'Z':
        return operand_size;
    case 'v':
        return out->wide ? 8 : operand_size;
    case 't':
        if ((out->reg & 7) > 1) {
            return 0;
        }
        return out->opcode == 0xf6 ? 1 : operand_size;
    default:
        return 0;
    }
}

bool instruction_decode(struct instruction *out, const uint8_t *code)
{
    struct decoder decoder = {.next = code};
    *out = (struct instruction){.index = REGISTER_NONE};
    while (one_byte_forms[*decoder.next] == 'p' && decoder.next - code < MAX_LENGTH) {
        decoder.narrow = *decoder.next++ == 0x66 || decoder.narrow;
    }
    if ((*decoder.next & 0xf0) == 0x40) {
        decoder.rex = *decoder.next++;
    }
    out->wide = (decoder.rex & REX_W) != 0;
    char form = read_opcode(&decoder, out);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't') {
        read_operands(&decoder, out);
    }
    out->immediate = read_signed(&decoder, immediate_size(&decoder, out, form));
    out->length = (int)(decoder.next - code);
    return form != '?' && form != 'p' && out->length <= MAX_LENGTH;
}
