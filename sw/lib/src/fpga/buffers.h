/* The driver's four DMA buffers, and what of each must still be wiped or flushed. */
#ifndef PYNQKEM_BUFFERS_H
#define PYNQKEM_BUFFERS_H

#include "fpga/dma.h"

struct pqk_buffer {
  pqk_dma_buffer memory; /* data is NULL until allocated */
  size_t wiped_bytes;    /* from there up to used_bytes, it may hold secrets */
  size_t used_bytes;
  size_t unflushed_bytes; /* so far, DRAM may still hold what the cache has had wiped */
};

PQK_CHECKED pqk_status pqk_buffer_allocate(struct pqk_buffer* buffer, struct pqk_dma* dma);
void pqk_buffer_release(struct pqk_buffer* buffer, const pqk_device* device);

/* Before that much of it is written. */
void pqk_buffer_use(struct pqk_buffer* buffer, size_t bytes);

PQK_CHECKED pqk_status pqk_buffer_sync(const struct pqk_buffer* buffer, const pqk_device* device,
                                       size_t bytes, pqk_direction direction);

/* Zeroes it in the cache up to there, if that is further than before. */
void pqk_buffer_wipe(struct pqk_buffer* buffer, size_t bytes);

/* Carries the zeros to DRAM, and leaves no dirty line to overwrite a later response. */
PQK_CHECKED pqk_status pqk_buffer_flush(struct pqk_buffer* buffer, const pqk_device* device);

#endif
