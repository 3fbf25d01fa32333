/* The steps that a PKE can hand to an engine of single kernels. Params and ranges are those of
 * kernel_jobs.h, and a step's polynomials lie back to back. */
#ifndef PYNQKEM_OFFLOAD_H
#define PYNQKEM_OFFLOAD_H

#include "common/backend.h"

struct pqk_offload {
  /* In place. */
  void (*transform)(struct pqk_offload* offload, unsigned params, size_t count, int16_t* polys);
  /* ML-KEM's noise, a polynomial from each of the fields. */
  void (*binomial)(struct pqk_offload* offload, unsigned eta, size_t count, int16_t* polys,
                   struct pqk_input bytes);
  /* NewHope's samplers, with nonces from 0 on. The count is at most 3. */
  void (*sample)(struct pqk_offload* offload, unsigned params, size_t count, int16_t* polys,
                 const uint8_t* seed);
  /* As in pqk_frodo_pke, with the pqk_offload for its multiplier. */
  void (*add_product)(void* offload, unsigned params, size_t n, uint16_t* sum, const uint8_t* seed,
                      const uint16_t* st);
  /* The first failure. From then on every step gives zeros, so a PKE checks nothing and runs to
   * its end; what it wrote is void. */
  pqk_status status;
};

#endif
