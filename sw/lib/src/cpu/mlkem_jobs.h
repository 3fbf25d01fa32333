/* The jobs of ML-KEM and Kyber in software. */
#ifndef PYNQKEM_MLKEM_JOBS_H
#define PYNQKEM_MLKEM_JOBS_H

#include "common/backend.h"
#include "cpu/mlkem_ring.h"

/* Runs jobs of any kind but HASH. */
void pqk_mlkem_run(const struct pqk_mlkem_ring* ring, const struct pqk_jobs* jobs);

#endif
