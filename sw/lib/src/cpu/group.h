/* The jobs of job_format.h in software. Up to PQK_PKE_GROUP of them take each step together, so
 * that their hashes can share a vector. Each family's order of hashes is written once, over any
 * hash and any PKE. */
#ifndef PYNQKEM_GROUP_H
#define PYNQKEM_GROUP_H

#include "cpu/pke.h"

struct pqk_group;

struct pqk_steps {
  pqk_status (*order)(struct pqk_group* group); /* the family's */
  void (*hash)(const struct pqk_jobs* jobs);
  /* Runs the jobs of pke.h. It gets `context` first. */
  pqk_status (*pke)(void* context, const struct pqk_jobs* jobs);
  void* context;
};

/* Runs jobs of any kind but HASH. */
PQK_CHECKED pqk_status pqk_run_in_groups(const struct pqk_steps* steps,
                                         const struct pqk_jobs* jobs);

/* ---- For the families ---- */

enum { PQK_NOTES = 4, PQK_NOTE_BYTES = 64 };

struct pqk_group {
  const struct pqk_steps* steps;
  struct pqk_jobs jobs;
  uint8_t notes[PQK_NOTES][PQK_PKE_GROUP][PQK_NOTE_BYTES]; /* what one step leaves for another */
};

static inline struct pqk_output pqk_note(struct pqk_group* group, size_t number, size_t bytes) {
  return (struct pqk_output){group->notes[number][0], PQK_NOTE_BYTES, bytes};
}

static inline struct pqk_input pqk_reading(struct pqk_output field) {
  return (struct pqk_input){field.base, field.stride, field.bytes};
}

/* The caller gives the fields. */
void pqk_group_hash(const struct pqk_group* group, enum pqk_hash_function function,
                    struct pqk_jobs* fields);
PQK_CHECKED pqk_status pqk_group_pke(const struct pqk_group* group, enum pqk_job_kind kind,
                                     struct pqk_jobs* fields);

#define PQK_FIELDS(...) (&(struct pqk_jobs){__VA_ARGS__})

PQK_CHECKED pqk_status pqk_newhope_group(struct pqk_group* group);
PQK_CHECKED pqk_status pqk_frodo_group(struct pqk_group* group);
PQK_CHECKED pqk_status pqk_mlkem_group(struct pqk_group* group);

#endif
