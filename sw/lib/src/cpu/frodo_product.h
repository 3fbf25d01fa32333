/* The products with FrodoKEM's matrix A, in software. */
#ifndef PYNQKEM_FRODO_PRODUCT_H
#define PYNQKEM_FRODO_PRODUCT_H

#include "cpu/code.h"

/* All of A that exists at one time. Nothing in it is secret. */
struct pqk_frodo_strip {
  _Alignas(PQK_WORK_ALIGNMENT) uint16_t entries[PQK_FRODO_STRIP * PQK_FRODO_MAX_N];
  const struct pqk_frodo_code* code;
  struct pqk_frodo_rows a;
};

/* As in pqk_frodo_pke, with a pqk_frodo_strip for its multiplier. */
void pqk_frodo_add_product(void* multiplier, unsigned params, size_t n, uint16_t* sum,
                           const uint8_t* seed, const uint16_t* st);

#endif
