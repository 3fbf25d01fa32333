/* What one thread needs to run a family's jobs in software. */
#ifndef PYNQKEM_WORKER_H
#define PYNQKEM_WORKER_H

#include "cpu/code.h"

struct pqk_software;

/* Constants for one family and its params. Threads share them. One with nothing but its code runs
 * HASH jobs. */
struct pqk_plan {
  const struct pqk_code* code;
  uint8_t family, params;
  const struct pqk_software* software;
  bool is_heavy;             /* a single job is worth a thread */
  const struct pqk_pke* pke; /* where the family works in a ring */
  void* tables;              /* its constants */
  size_t work_bytes;         /* for each thread; a multiple of PQK_WORK_ALIGNMENT */
};

/* Fails on an unknown family, or if memory is short. The caller frees the tables. */
PQK_CHECKED pqk_status pqk_plan_init(struct pqk_plan* plan, const struct pqk_code* code,
                                     uint8_t family, uint8_t params);

/* Runs jobs of any kind, and leaves no secret in `work` or on the stack. `offload` may be NULL. No
 * step but its own can fail, so it has the status. */
void pqk_plan_run(const struct pqk_plan* plan, void* work, const struct pqk_jobs* jobs,
                  struct pqk_offload* offload);

#endif
