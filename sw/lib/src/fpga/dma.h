/* One round trip through the AXI DMA at a time, with a deadline on every wait. */
#ifndef PYNQKEM_DMA_H
#define PYNQKEM_DMA_H

#include <stdbool.h>

#include "pynqkem.h"

/* In cycles of the fabric's clock. */
struct pqk_deadline {
  uint64_t total; /* from the start of the wait */
  uint64_t quiet; /* with no beat moving, where the device can tell */
};

struct pqk_dma {
  pqk_device device;
  bool wide_addresses; /* some buffer lies above 4 GiB */
};

/* Empties the engine and the DMA, and leaves both ready. */
PQK_CHECKED pqk_status pqk_dma_reset(const struct pqk_dma* dma);

/* Sends one packet, and receives one of at most `response_bytes`. The caller minds the caches. */
void pqk_dma_start(const struct pqk_dma* dma, uint64_t request, size_t request_bytes,
                   uint64_t response, size_t response_bytes);

PQK_CHECKED pqk_status pqk_dma_finish(const struct pqk_dma* dma, struct pqk_deadline deadline,
                                      size_t* received_bytes);

#endif
