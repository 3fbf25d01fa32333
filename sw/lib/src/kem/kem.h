/* The pqk_kem, as the rest of the library sees it. */
#ifndef PYNQKEM_KEM_H
#define PYNQKEM_KEM_H

#include "kem/scheme.h"

/* Several transfers' worth, so that the driver has something to overlap. */
enum { PQK_SCRATCH_BYTES = 2 * 1024 * 1024 };

struct pqk_kem {
  const struct pqk_recipe* recipe;
  struct pqk_backend* backend;
  struct pqk_outcome outcome;         /* of the batch in hand */
  bool reencrypts;                    /* as in a slice */
  uint8_t scratch[PQK_SCRATCH_BYTES]; /* holds a slice's coins, or what its decapsulation needs */
};

/* Runs each operation on no items, which makes the backend say whether it has their jobs. */
PQK_CHECKED pqk_status pqk_probe(pqk_kem* kem);

#endif
