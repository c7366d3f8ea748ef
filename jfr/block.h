/* Finds where integers end, many bytes at a time and without decoding them. */
#ifndef JFR_BLOCK_H
#define JFR_BLOCK_H

#include <endian.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "jfr/layout.h"

#define JFR_BLOCK_SIZE 64 /* bytes, one for each bit of a word */
#define JFR_TOP_BITS UINT64_C(0x8080808080808080)

/* Eight bytes, the first of them in the lowest place. */
static inline uint64_t jfr_word(const uint8_t *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof(word));
    return le64toh(word);
}

/* As jfr_word, with zeros for the bytes from `size` on. All eight must be readable. */
static inline uint64_t jfr_word_start(const uint8_t *bytes, size_t size)
{
    uint64_t mask = size < sizeof(mask) ? ((uint64_t)1 << size * CHAR_BIT) - 1 : UINT64_MAX;

    return jfr_word(bytes) & mask;
}

/* The size of the integer that a word starts with, or 0 if it is longer than the word. */
static inline size_t jfr_word_integer_size(uint64_t word)
{
    uint64_t ends = ~word & JFR_TOP_BITS;

    return ends ? (size_t)__builtin_ctzll(ends) / CHAR_BIT + 1 : 0;
}

/* Returns a bit for each byte of a block, set if the byte's top bit is. */
static inline uint64_t jfr_block_top_bits(const uint8_t *block)
{
    uint64_t bits = 0;

#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t at = 0; at < JFR_BLOCK_SIZE; at += sizeof(__m128i)) {
        bits |= (uint64_t)_mm_movemask_epi8(_mm_loadu_si128((const void *)(block + at))) << at;
    }
#else
    const uint64_t gather = 0x0002040810204081; /* moves the eight into the highest byte */
#pragma GCC unroll 8
    for (size_t at = 0; at < JFR_BLOCK_SIZE; at += sizeof(uint64_t)) {
        uint64_t gathered = (jfr_word(block + at) & JFR_TOP_BITS) * gather;
        bits |= gathered >> (JFR_BLOCK_SIZE - CHAR_BIT) << at;
    }
#endif
    return bits;
}

/*
 * Returns a bit for the last byte of each integer in a block that starts with one. It stops short
 * of an integer of nine bytes, as the top bit of a ninth byte is data.
 */
static inline uint64_t jfr_block_ends(const uint8_t *block)
{
    uint64_t continues = jfr_block_top_bits(block);
    uint64_t runs_of_eight = continues;

#pragma GCC unroll 3
    for (unsigned length = 1; length < JFR_INTEGER_MAX_SIZE - 1; length *= 2) {
        runs_of_eight &= runs_of_eight >> length;
    }
    return ~continues & ((runs_of_eight & -runs_of_eight) - 1);
}

#endif
