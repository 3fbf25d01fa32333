/* The AXI DMA 7.1 in simple mode (PG021), with 64-bit streams and a 26-bit length. */
#ifndef PYNQKEM_SIM_AXI_DMA_H
#define PYNQKEM_SIM_AXI_DMA_H

#include "dram.h"

struct sim_channel {
  uint32_t control, status, length;
  uint64_t address;

  uint8_t* memory; /* of the transfer under way, or NULL */
  uint8_t* dram;   /* the same, unless `memory` is in the cache */
  uint32_t moved_bytes;
  uint32_t delay; /* cycles until its first beat may move */
};

struct sim_dma {
  struct sim_dram* dram;
  unsigned first_beat_cycles; /* which sim_dma_init keeps */
  struct sim_channel send, receive;
  uint32_t reset_cycles; /* until a reset is over */
};

struct sim_beat {
  uint64_t data;
  bool last;
};

void sim_dma_init(struct sim_dma* dma, struct sim_dram* dram);
uint32_t sim_dma_read(struct sim_dma* dma, uint32_t offset);
void sim_dma_write(struct sim_dma* dma, uint32_t offset, uint32_t value);
void sim_dma_tick(struct sim_dma* dma);

/* Whether the channel can move a beat in this cycle. */
bool sim_channel_ready(const struct sim_channel* channel);

/* These need a ready channel. */
struct sim_beat sim_channel_peek(const struct sim_channel* send);
void sim_channel_pop(struct sim_channel* send);
void sim_channel_push(struct sim_channel* receive, struct sim_beat beat);

/* Halts the channel with an error bit, which only a reset clears. */
void sim_channel_fail(struct sim_channel* channel, uint32_t error);

#endif
