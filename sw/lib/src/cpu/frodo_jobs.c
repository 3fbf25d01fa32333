/* FrodoKEM's hashes around its PKE. job_format.h lists the fields of each job. */
#include "common/frodo_sizes.h"
#include "cpu/group.h"

static void hash(const struct pqk_group* g, struct pqk_jobs* fields) {
  pqk_group_hash(g, PQK_FRODO_XOF(pqk_frodo_sizes_of(g->jobs.params).n), fields);
}

static pqk_status keygen(struct pqk_group* g) {
  const struct pqk_input* in = g->jobs.in;
  const struct pqk_output* out = g->jobs.out;
  const struct pqk_output seed_a = pqk_note(g, 0, PQK_FRODO_SEED_A);
  hash(g, PQK_FIELDS(.in = {in[0]}, .out = {seed_a}));
  const pqk_status status = pqk_group_pke(
      g, PQK_KIND_KEYGEN, PQK_FIELDS(.in = {pqk_reading(seed_a), in[1]}, .out = {out[0], out[1]}));
  if (status == PQK_OK) hash(g, PQK_FIELDS(.in = {pqk_reading(out[1])}, .out = {out[2]}));
  return status;
}

/* The job's first two inputs are pk and mu. */
static pqk_status encrypt(const struct pqk_group* g, struct pqk_input seed_se) {
  const struct pqk_input* in = g->jobs.in;
  return pqk_group_pke(g, PQK_KIND_ENCRYPT,
                       PQK_FIELDS(.in = {seed_se, in[1], in[0]}, .out = {g->jobs.out[0]}));
}

/* The job's first two inputs are St and c, and its first output is mu. */
static pqk_status decrypt(const struct pqk_group* g) {
  const struct pqk_input* in = g->jobs.in;
  return pqk_group_pke(g, PQK_KIND_DECRYPT,
                       PQK_FIELDS(.in = {in[1], in[0]}, .out = {g->jobs.out[0]}));
}

static pqk_status encaps(struct pqk_group* g) {
  const struct pqk_frodo_sizes sizes = pqk_frodo_sizes_of(g->jobs.params);
  const struct pqk_input* in = g->jobs.in;
  const struct pqk_output* out = g->jobs.out;
  const struct pqk_input salt = in[2];
  const struct pqk_output pk_hash = pqk_note(g, 0, sizes.secret);
  const struct pqk_output seed_se = pqk_note(g, 1, sizes.seed_se);
  const struct pqk_output key = pqk_note(g, 2, sizes.secret);
  hash(g, PQK_FIELDS(.in = {in[0]}, .out = {pk_hash}));
  hash(g, PQK_FIELDS(.in = {pqk_reading(pk_hash), in[1], salt}, .out = {seed_se, key}));
  const pqk_status status = encrypt(g, pqk_reading(seed_se));
  if (status != PQK_OK) return status;
  pqk_copy_field(g->jobs.count, out[1], salt);
  hash(g, PQK_FIELDS(.in = {pqk_reading(out[0]), salt, pqk_reading(key)}, .out = {out[2]}));
  return PQK_OK;
}

static pqk_status decaps(const struct pqk_group* g) {
  const struct pqk_input* in = g->jobs.in;
  const struct pqk_output* out = g->jobs.out;
  const pqk_status status = decrypt(g);
  if (status != PQK_OK) return status;
  hash(g, PQK_FIELDS(.in = {in[3], pqk_reading(out[0]), in[2]}, .out = {out[1], out[2]}));
  return PQK_OK;
}

pqk_status pqk_frodo_group(struct pqk_group* group) {
  switch (group->jobs.kind) {
    case PQK_KIND_KEYGEN:
      return keygen(group);
    case PQK_KIND_ENCRYPT:
      return encrypt(group, group->jobs.in[2]);
    case PQK_KIND_ENCAPS:
      return encaps(group);
    case PQK_KIND_DECAPS:
      return decaps(group);
    default:
      return decrypt(group);
  }
}
