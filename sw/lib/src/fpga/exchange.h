/* A run of jobs on its way through the DMA. */
#ifndef PYNQKEM_EXCHANGE_H
#define PYNQKEM_EXCHANGE_H

#include "common/backend.h"
#include "fpga/buffers.h"

enum { PQK_REQUESTS = 0, PQK_RESPONSES = 2, PQK_BUFFERS = 4 }; /* two of each */

/* All that lies between the driver and its engine. */
struct pqk_way {
  struct pqk_dma dma;
  struct pqk_buffer buffers[PQK_BUFFERS];
  pqk_link link;
  pqk_traffic traffic;
  uint16_t sequence;
  /* Optional. It is called when a run has been sent whole, while the engine works. */
  void (*after_sending)(void* context);
  void* context;
};

/* On success the buffers have been wiped. A run of no jobs is still one transfer: the question that
 * job_format.h describes. After PQK_ERROR_ARGUMENT nothing has been touched. */
PQK_CHECKED pqk_status pqk_exchange(struct pqk_way* way, const struct pqk_jobs* jobs);

/* Asks any question in the link's version. *answer is the engine's status, or -1 if it is garbled.
 */
PQK_CHECKED pqk_status pqk_greet(struct pqk_way* way, int* answer);

#endif
