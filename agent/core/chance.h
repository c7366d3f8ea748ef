/* Random choices, and the weights that keep a random sample unbiased. */
#ifndef AGENT_CORE_CHANCE_H
#define AGENT_CORE_CHANCE_H

#include <stdint.h>

/* A state that differs for each `salt` and moment. */
uint64_t chance_seed(uint64_t salt);

/* Uniform in [0, 1). */
double chance_uniform(uint64_t *state);

/* Rounds up or down at random, so that the mean is `value`. */
uint64_t chance_round(uint64_t *state, double value);

/* 1 - exp(-x): the chance that a stretch of x mean intervals holds a point of a Poisson process. */
double chance_of_hit(double x);

#endif
