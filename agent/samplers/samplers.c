#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"

struct running running;

/* In the order of starting. They stop in reverse. */
static const struct sampler *const samplers[] = {
    &method_id_sampler, &signal_sampler,        &cpu_sampler,
    &thread_sampler,    &wall_sampler,          &alloc_sampler,
    &lock_sampler,      &exception_sampler,     &virtual_thread_sampler,
    &gc_sampler,        &safepoint_sampler,     &out_of_memory_sampler,
    &request_sampler,   &native_memory_sampler,
};

#define SAMPLER_COUNT (sizeof samplers / sizeof(const struct sampler *))

void samplers_add_callbacks(jvmtiEventCallbacks *callbacks)
{
    for (size_t i = 0; i < SAMPLER_COUNT; i++) {
        if (samplers[i]->add_callbacks != NULL) {
            samplers[i]->add_callbacks(callbacks);
        }
    }
}

void samplers_prepare(const struct options *options)
{
    for (size_t i = 0; i < SAMPLER_COUNT; i++) {
        if (samplers[i]->prepare != NULL) {
            samplers[i]->prepare(options);
        }
    }
}

void samplers_start(JNIEnv *env, const struct options *options)
{
    running = (struct running){
        .cpu_interval_ns = options->cpu_interval_ns,
        .wall_interval_ns = options->wall_interval_ns,
        .alloc_interval_bytes = options->alloc_interval_bytes,
        .live = options->live,
        .gc = options->gc,
    };
    for (size_t i = 0; i < SAMPLER_COUNT; i++) {
        if (samplers[i]->start != NULL) {
            samplers[i]->start(env, options);
        }
    }
}

void samplers_tick(JNIEnv *env)
{
    for (size_t i = 0; i < SAMPLER_COUNT; i++) {
        if (samplers[i]->tick != NULL) {
            samplers[i]->tick(env);
        }
    }
}

void samplers_stop(JNIEnv *env)
{
    for (size_t i = SAMPLER_COUNT; i-- > 0;) {
        if (samplers[i]->stop != NULL) {
            samplers[i]->stop(env);
        }
    }
}
