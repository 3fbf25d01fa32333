/* The backend that splits a scheme as the papers do: the processor runs all of it, hashes
 * included, but for a few steps that go to an engine of single kernels. */
#ifndef PYNQKEM_SPLIT_SPLIT_H
#define PYNQKEM_SPLIT_SPLIT_H

#include "common/backend.h"

/* Asks *backend for the kernels that this one scheme needs. On success, puts the split in its
 * place, and closes it with the split. */
PQK_CHECKED pqk_status pqk_split_wrap(struct pqk_backend** backend, uint8_t family, uint8_t params);

#endif
