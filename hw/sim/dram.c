#include "dram.h"

#include <stdlib.h>
#include <string.h>

/* Region i starts at FIRST_ADDRESS + i * REGION_SPAN, and fresh memory is full of JUNK. */
enum { FIRST_ADDRESS = 0x10000000, REGION_SPAN = 1 << 26, JUNK = 0xA5 };

bool sim_dram_allocate(struct sim_dram* dram, pqk_dma_buffer* buffer, size_t bytes) {
  size_t index = 0;
  while (index < SIM_DRAM_REGIONS && dram->regions[index].cached) index++;
  if (index == SIM_DRAM_REGIONS || bytes == 0 || bytes > REGION_SPAN) return false;

  struct sim_region* region = &dram->regions[index];
  *region = (struct sim_region){dram->lent ? dram->lent : malloc(bytes), malloc(bytes), bytes,
                                dram->lent != NULL};
  if (dram->lent) dram->lent += bytes;
  if (!region->cached || !region->stored) {
    sim_dram_release(region);
    return false;
  }
  memset(region->cached, JUNK, bytes);
  memset(region->stored, JUNK, bytes);
  *buffer = (pqk_dma_buffer){region->cached, FIRST_ADDRESS + (index * REGION_SPAN), region};
  return true;
}

void sim_dram_release(struct sim_region* region) {
  if (!region->is_lent) free(region->cached);
  free(region->stored);
  *region = (struct sim_region){0};
}

bool sim_dram_sync(const struct sim_region* region, size_t bytes, pqk_direction direction) {
  if (bytes > region->bytes) return false;
  if (direction == PQK_TO_DEVICE) {
    memcpy(region->stored, region->cached, bytes);
  } else {
    memcpy(region->cached, region->stored, bytes);
  }
  return true;
}

uint8_t* sim_dram_at(struct sim_dram* dram, uint64_t address, size_t bytes) {
  const uint64_t index = (address - FIRST_ADDRESS) / REGION_SPAN;
  const size_t offset = (size_t)((address - FIRST_ADDRESS) % REGION_SPAN);
  if (index >= SIM_DRAM_REGIONS) return NULL;
  const struct sim_region* region = &dram->regions[index];
  return region->stored && offset + bytes <= region->bytes ? region->stored + offset : NULL;
}

uint8_t* sim_dram_cached_at(struct sim_dram* dram, uint64_t address, size_t bytes) {
  const uint8_t* stored = sim_dram_at(dram, address, bytes);
  if (!stored) return NULL;
  const struct sim_region* region = &dram->regions[(address - FIRST_ADDRESS) / REGION_SPAN];
  return region->cached + (stored - region->stored);
}

size_t sim_dram_allocated_bytes(const struct sim_dram* dram) {
  size_t bytes = 0;
  for (size_t i = 0; i < SIM_DRAM_REGIONS; i++) bytes += dram->regions[i].bytes;
  return bytes;
}

size_t sim_dram_nonzero_bytes(const struct sim_dram* dram) {
  size_t count = 0;
  for (size_t i = 0; i < SIM_DRAM_REGIONS; i++) {
    const struct sim_region* region = &dram->regions[i];
    for (size_t at = 0; at < region->bytes; at++) {
      count += (region->cached[at] | region->stored[at]) != 0;
    }
  }
  return count;
}
