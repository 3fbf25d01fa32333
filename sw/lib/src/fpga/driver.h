/* The backend that sends jobs to an engine, on a real board or a simulated one. */
#ifndef PYNQKEM_DRIVER_H
#define PYNQKEM_DRIVER_H

#include "fpga/exchange.h"

struct pqk_driver {
  struct pqk_backend backend;
  struct pqk_way way;
  uint8_t family;      /* the engine's, once it has accepted a request; else 0 */
  bool was_coherent;   /* in the latest run */
  bool needs_recovery; /* the device's state is unknown, or its buffers may hold secrets */
  bool is_cut_off;     /* the registers may be another design's, so closing leaves them alone */
};

/* Allocates all the DMA memory that the driver will ever use, and finds out what link it has. Sets
 * *backend, which is a pqk_driver, only on success. */
PQK_CHECKED pqk_status pqk_driver_open(struct pqk_backend** backend, const pqk_device* device);

/* Leaves no secret in the engine, in the DMA's queues, or in DRAM. */
PQK_CHECKED pqk_status pqk_driver_wipe(struct pqk_driver* driver);

#endif
