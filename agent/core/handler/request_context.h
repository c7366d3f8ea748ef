/*
 * What a thread is working for, in one word that a signal handler can read whole: a request's id,
 * the number of its name, and the number of a set of labels. Each is 0 if there is none.
 * Natives.java packs it.
 */
#ifndef AGENT_CORE_HANDLER_REQUEST_CONTEXT_H
#define AGENT_CORE_HANDLER_REQUEST_CONTEXT_H

#include <stdint.h>

#define CONTEXT_LABELS_BITS 12
#define CONTEXT_NAME_BITS 12

static inline uint64_t context_request(uint64_t context)
{
    return context >> (CONTEXT_NAME_BITS + CONTEXT_LABELS_BITS);
}

static inline uint32_t context_name(uint64_t context)
{
    return (uint32_t)(context >> CONTEXT_LABELS_BITS) & ((1U << CONTEXT_NAME_BITS) - 1);
}

static inline uint32_t context_labels(uint64_t context)
{
    return (uint32_t)context & ((1U << CONTEXT_LABELS_BITS) - 1);
}

#endif
