/* NewHope's two samplers. A polynomial's streams fill the Keccak ways, so jobs need not overlap. */
#ifndef PYNQKEM_VECTOR_NEWHOPE_SAMPLE_H
#define PYNQKEM_VECTOR_NEWHOPE_SAMPLE_H

#include <stdbool.h>

#include "common/newhope_sizes.h"
#include "cpu/vector/ring_streams.h"
#include "cpu/vector/trivium_pair.h"

/* It holds secrets. */
struct pqk_newhope_sampler {
  size_t n;
  bool with_trivium;
  struct pqk_trivium_pair trivium;
  struct pqk_streams streams;
};

/* `params` are a job's: they give n, and choose SHAKE or Trivium. */
void pqk_newhope_sampler_init(struct pqk_newhope_sampler* s, const struct pqk_sieve* sieve,
                              unsigned params);

/* GenA: unsigned, and below 5q. It is complete once the streams have finished. The vector after p
 * must be the caller's, as for pqk_sift. */
void pqk_vector_newhope_begin_uniform(struct pqk_newhope_sampler* s, pqk_i16s* p,
                                      const uint8_t* seed);

/* The centred binomial distribution with k = 8, from a lane a sample. `bits` may be p. */
void pqk_vector_newhope_binomial(size_t n, pqk_i16s* p, const pqk_i16s* bits);

/* The same, from a seed. It also finishes the streams before its own. */
void pqk_vector_newhope_noise(struct pqk_newhope_sampler* s, pqk_i16s* p, const uint8_t* seed,
                              size_t nonce);

#endif
