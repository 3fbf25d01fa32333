/* The families of schemes. Every layer that tells them apart makes its own list from this table,
 * so the library does not build until a new row has all its parts:
 *
 *   pqk_NAME_recipes   kem/NAME_kem.c   its schemes
 *   NAME_software      cpu/worker.c     how its jobs run on the processor
 *   ask_for_NAME       split/split.c    the single kernels that it needs
 *   NAME_family        cuda/NAME.cu     its operations on a card
 */
#ifndef PYNQKEM_COMMON_FAMILIES_H
#define PYNQKEM_COMMON_FAMILIES_H

#include "common/error.h"
#include "job_format.h"

/* A row is the family's number in job_format.h, and its name. Schemes are listed in this order. */
#define PQK_FAMILIES(ROW)          \
  ROW(PQK_FAMILY_NEWHOPE, newhope) \
  ROW(PQK_FAMILY_FRODO, frodo)     \
  ROW(PQK_FAMILY_MLKEM, mlkem)

/* What a backend answers to a number that has no row. */
static inline pqk_status pqk_unknown_family(unsigned number) {
  return pqk_fail(PQK_ERROR_UNSUPPORTED, "unknown family of schemes: number %u", number);
}

#endif
