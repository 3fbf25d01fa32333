#include "cpu/group.h"

#include "common/bytes.h"
#include "common/declassify.h"
#include "common/secret.h"
#include "common/step_marks.h"

void pqk_group_hash(const struct pqk_group* group, enum pqk_hash_function function,
                    struct pqk_jobs* fields) {
  PQK_STEP(HASHING);
  fields->kind = PQK_KIND_HASH;
  fields->params = (uint8_t)function;
  fields->count = group->jobs.count;
  group->steps->hash(fields);
}

pqk_status pqk_group_pke(const struct pqk_group* group, enum pqk_job_kind kind,
                         struct pqk_jobs* fields) {
  fields->kind = (uint8_t)kind;
  fields->family = group->jobs.family;
  fields->params = group->jobs.params;
  fields->count = group->jobs.count;
  /* The seed of the matrix is a hash of the coins, and goes into the public key. */
  for (size_t i = 0; kind == PQK_KIND_KEYGEN && i < fields->count; i++) {
    PQK_DECLASSIFY(pqk_input_at(fields->in[0], i), fields->in[0].bytes);
  }
  return group->steps->pke(group->steps->context, fields);
}

pqk_status pqk_run_in_groups(const struct pqk_steps* steps, const struct pqk_jobs* jobs) {
  struct pqk_group group;
  group.steps = steps;
  pqk_status status = PQK_OK;
  for (size_t first = 0; first < jobs->count && status == PQK_OK; first += PQK_PKE_GROUP) {
    group.jobs = pqk_part_of(jobs, first, pqk_min(jobs->count - first, PQK_PKE_GROUP));
    status = steps->order(&group);
  }
  pqk_wipe(group.notes, sizeof group.notes);
  return status;
}
