/* The public-key encryption under a family's jobs: all their arithmetic, and none of the hashes
 * around it. Each kind of code (portable or vector) has one for each family of rings.
 *
 * It runs jobs of three kinds, with the same fields in every family:
 *
 *   kind      input                     output
 *   KEYGEN    public seed, noise seed   sk0, pk (which includes the public seed)
 *   ENCRYPT   noise seed, m, pk         c
 *   DECRYPT   c, sk0                    m
 *
 * Keys need not be reduced. Fields have any alignment, and an input's stride may be 0.
 */
#ifndef PYNQKEM_PKE_H
#define PYNQKEM_PKE_H

#include "cpu/offload.h"

enum {
  PQK_PKE_GROUP = 4, /* the most jobs in a run */
  PQK_WORK_ALIGNMENT = 64
};

struct pqk_pke {
  /* Constants that `prepare` computes once for a job's params. Threads share them. */
  size_t table_bytes;
  void (*prepare)(void* tables, unsigned params);
  /* What one thread needs. It is wiped after the last run of a batch, so keep it small. */
  size_t (*work_bytes)(unsigned params);
  /* Both memories are aligned to PQK_WORK_ALIGNMENT. With no `offload`, it takes every step itself.
   */
  void (*run)(const void* tables, void* work, const struct pqk_jobs* jobs,
              struct pqk_offload* offload);
};

/* A PKE that takes one job at a time. Each operation gets `work` first. */
struct pqk_item_pke {
  void (*keygen)(void* work, uint8_t* sk0, uint8_t* pk, const uint8_t* public_seed,
                 const uint8_t* noise_seed);
  void (*encrypt)(void* work, uint8_t* c, const uint8_t* noise_seed, const uint8_t* message,
                  const uint8_t* pk);
  void (*decrypt)(void* work, uint8_t* message, const uint8_t* c, const uint8_t* sk0);
  void* work;
};

void pqk_run_items(const struct pqk_item_pke* pke, const struct pqk_jobs* jobs);

#endif
