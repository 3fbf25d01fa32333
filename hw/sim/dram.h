/* DMA memory. The processor and the DMA each have their own copy of a buffer, and only a sync
 * carries bytes between the two, so a driver that forgets one gets wrong answers. */
#ifndef PYNQKEM_SIM_DRAM_H
#define PYNQKEM_SIM_DRAM_H

#include <stdbool.h>

#include "pynqkem.h"

enum { SIM_DRAM_REGIONS = 16 };

struct sim_region {
  uint8_t* cached; /* NULL while the region is free */
  uint8_t* stored;
  size_t bytes;
  bool is_lent;
};

/* All zeros is an empty DRAM. */
struct sim_dram {
  struct sim_region regions[SIM_DRAM_REGIONS];
  bool is_coherent; /* the AXI DMA uses the processor's copy, and writes through to its own */
  uint8_t* lent;    /* if not NULL, where the processor's copy of the next buffer goes */
};

bool sim_dram_allocate(struct sim_dram* dram, pqk_dma_buffer* buffer, size_t bytes);
void sim_dram_release(struct sim_region* region);
bool sim_dram_sync(const struct sim_region* region, size_t bytes, pqk_direction direction);

/* The DMA's view of `bytes` from `address`; NULL unless they lie within one buffer. */
uint8_t* sim_dram_at(struct sim_dram* dram, uint64_t address, size_t bytes);
/* The processor's view of the same, which a coherent DMA shares. */
uint8_t* sim_dram_cached_at(struct sim_dram* dram, uint64_t address, size_t bytes);

size_t sim_dram_allocated_bytes(const struct sim_dram* dram);
size_t sim_dram_nonzero_bytes(const struct sim_dram* dram);

#endif
