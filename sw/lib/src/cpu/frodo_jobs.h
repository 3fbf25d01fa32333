/* FrodoKEM's jobs in software. */
#ifndef PYNQKEM_FRODO_JOBS_H
#define PYNQKEM_FRODO_JOBS_H

#include "common/backend.h"
#include "cpu/frodo_matrix.h"
#include "cpu/frodo_sample.h"

/* The job in hand, with all its secrets. At nearly 60 KB, it belongs on the heap. */
struct pqk_frodo_work {
  unsigned params;
  struct pqk_frodo_sizes sizes;
  struct pqk_job job;

  uint16_t secret[PQK_FRODO_NBAR * PQK_FRODO_MAX_N]; /* St or S1 */
  uint16_t large[PQK_FRODO_NBAR * PQK_FRODO_MAX_N];  /* B or B1 */
  uint16_t small[PQK_FRODO_SMALL], product[PQK_FRODO_SMALL];
  uint16_t strip[PQK_FRODO_STRIP * PQK_FRODO_MAX_N]; /* all of A that exists at one time */
  struct pqk_frodo_rows a;
  struct pqk_sponge sponge;
  uint8_t seed_se[PQK_FRODO_MAX_SEED_SE], key[PQK_FRODO_MAX_SECRET];
};

/* Runs jobs of any kind but HASH, and wipes `work`. */
void pqk_frodo_run(struct pqk_frodo_work* work, const struct pqk_jobs* jobs);

#endif
