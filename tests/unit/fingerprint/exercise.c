#include "tests/unit/fingerprint/exercise.h"

#include <stdlib.h>

#include "agent/writer/fingerprint.h"
#include "tests/unit/seeds.h"

enum {
    HEADER_SIZE = 3,
    MAX_CONSTANTS = 256,
};

void exercise(const uint8_t *bytes, size_t size)
{
    seed_offer("bytecode", bytes, size);
    if (size < HEADER_SIZE) {
        return;
    }
    uint32_t hashes[MAX_CONSTANTS] = {0};
    uint32_t scratch[MAX_CONSTANTS];
    constant_pool_hash(bytes + HEADER_SIZE, size - HEADER_SIZE, bytes[0], hashes, scratch);
    hashes[1] = CONSTANT_HOOK_ENTER;
    hashes[2] = CONSTANT_HOOK_EXIT;
    const struct line lines[] = {{bytes[1], bytes[2]}, {0, 7}, {bytes[2], bytes[1]}, {-1, -1}};
    struct bytecode code = {bytes + HEADER_SIZE,
                            size - HEADER_SIZE,
                            lines,
                            sizeof lines / sizeof lines[0],
                            {hashes, MAX_CONSTANTS, 0}};
    struct account account = {0};
    struct fingerprint fingerprint = fingerprint_of(&code, &account);
    for (size_t i = 1; i < fingerprint.line_count; i++) {
        if (fingerprint.line_steps[i] == 0) {
            abort();
        }
    }
    fingerprint_release(&fingerprint, &account);
    if (account.bytes != 0) {
        abort();
    }
}
