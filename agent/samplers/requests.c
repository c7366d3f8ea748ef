/* Requests come from hooks in the application's code: see agent/requests/. */
#include "agent/requests/instrument.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"

static void start(JNIEnv *env, const struct options *options)
{
    running.requests = instrument_start(env, options);
}

const struct sampler request_sampler = {
    .add_callbacks = instrument_add_callbacks,
    .prepare = instrument_prepare,
    .start = start,
    .stop = instrument_stop,
};
