/* FrodoKEM's PKE, over any code. The products with A may be the fabric's. */
#ifndef PYNQKEM_FRODO_PKE_H
#define PYNQKEM_FRODO_PKE_H

#include "cpu/code.h"

struct pqk_frodo_pke {
  const struct pqk_code* code;
  /* sum += the result of a PRODUCT job with these params. It gets `multiplier` first. */
  void (*add_product)(void* multiplier, unsigned params, size_t n, uint16_t* sum,
                      const uint8_t* seed, const uint16_t* st);
  void* multiplier;
  uint16_t* work; /* for each job of a run, PQK_FRODO_WORK_ENTRIES; its owner wipes it */
};

/* S, then a matrix of 8 n entries, then one of 8 x 8, as the noise comes. */
#define PQK_FRODO_WORK_ENTRIES(n) (PQK_FRODO_NBAR * ((2 * (n)) + PQK_FRODO_NBAR))

/* Runs the jobs of pke.h. */
void pqk_frodo_pke_run(const struct pqk_frodo_pke* pke, const struct pqk_jobs* jobs);

#endif
