/* Samples malloc and mmap, by hooks in the import tables of the process's libraries. */
#include "agent/samplers/sampler.h"

#include "agent/core/log.h"
#include "agent/samplers/native_memory/patching.h"
#include "agent/samplers/native_memory/sample.h"
#include "agent/samplers/running.h"
#include "agent/samplers/signals.h"

/* A block takes about 50 bytes here and in the writer, so all take a 40th of `memlimit` at most. */
#define LIMIT_BYTES_PER_BLOCK 2048
/* As a divisor of the table's size. A few blocks meet a full bucket by chance, and change little.
 */
#define LOSS_WORTH_A_NOTE 256

static void start(JNIEnv *env, const struct options *options)
{
    (void)env;
    if (options->native_interval_bytes == 0) {
        return;
    }
    if (!signal_map_walk_stacks()) {
        log_warning("native memory is not sampled, as there is no memory for its stack walks");
        return;
    }
    running.native_interval_bytes = options->native_interval_bytes;
    blocks_reset((size_t)options->memory_limit_bytes / LIMIT_BYTES_PER_BLOCK);
    sample_configure((uint64_t)options->native_interval_bytes);
    /* Every library must report its frees before the first block is sampled. */
    patching_start();
    sample_is_on = true;
}

static void tick(JNIEnv *env)
{
    (void)env;
    if (!sample_is_on) {
        return;
    }
    patching_catch_up();
    if (sample_lost_count() > blocks_capacity() / LOSS_WORTH_A_NOTE) {
        log_caveat("some samples of native memory found no room, so its bytes may read too low; "
                   "raise nativemem= or memlimit=");
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    if (atomic_exchange(&sample_is_on, false)) {
        patching_stop();
    }
}

const struct sampler native_memory_sampler = {.start = start, .tick = tick, .stop = stop};
