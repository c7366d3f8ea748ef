/* Decodes the input as machine code, from each instruction on to the next. */
#include <stdlib.h>
#include <string.h>

#include "agent/arch/x86_64/instruction.h"

enum {
    MAX_READ = 32 /* the decoder is given no end, so this much is readable after each start */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint8_t code[MAX_READ] = {0};
        struct instruction instruction;
        memcpy(code, data + at, size - at < MAX_READ ? size - at : MAX_READ);
        bool is_known = instruction_decode(&instruction, code);
        if (is_known && (instruction.length < 1 || instruction.length > MAX_READ)) {
            abort();
        }
        at += is_known ? (size_t)instruction.length : 1;
    }
    return 0;
}
