/* The driver on a fabric that others use too: a turn around each run of jobs, and a wipe of the
 * engine between processes. */
#ifndef PYNQKEM_SHARED_H
#define PYNQKEM_SHARED_H

#include "common/backend.h"
#include "pynqkem_board.h"

struct pqk_shared_request {
  pqk_device device;
  pqk_sharing* sharing;
};

/* A pqk_backend_opener, whose argument is a pqk_shared_request. */
PQK_CHECKED pqk_status pqk_shared_open(struct pqk_backend** backend, const void* argument);

#endif
