/* A library that testapps.NativeWork loads and unloads, with dynamic thread-local storage. */
#include <stdint.h>

static _Thread_local volatile uint64_t sink;

__attribute__((visibility("default"))) void plugin_compute(int rounds)
{
    uint64_t state = sink;
    for (int i = 0; i < rounds; i++) {
        state = state * 31 + (state >> 7) + (uint64_t)i;
    }
    sink = state;
}
