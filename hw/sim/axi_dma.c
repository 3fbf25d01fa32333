#include "axi_dma.h"

#include "common/bytes.h"
#include "fpga/registers.h"

enum {
  BEAT_BYTES = 8,
  RESET_CYCLES = 32, /* longer than a register access, so that a driver has to poll */
  CONTROL_AT_RESET = 0x10002,
  ERRORS = PQK_DMA_INTERNAL_ERROR | PQK_DMA_SLAVE_ERROR | PQK_DMA_DECODE_ERROR
};

void sim_dma_init(struct sim_dma* dma, struct sim_dram* dram) {
  const struct sim_channel halted = {.control = CONTROL_AT_RESET, .status = PQK_DMA_HALTED};
  *dma = (struct sim_dma){
      .dram = dram, .first_beat_cycles = dma->first_beat_cycles, .send = halted, .receive = halted};
}

void sim_dma_tick(struct sim_dma* dma) {
  if (dma->reset_cycles) dma->reset_cycles--;
  if (dma->send.delay) dma->send.delay--;
  if (dma->receive.delay) dma->receive.delay--;
}

/* ---- Streams ---- */

static void halt(struct sim_channel* channel) {
  channel->memory = NULL;
  channel->control &= ~(uint32_t)PQK_DMA_RUN;
  channel->status = (channel->status & ~(uint32_t)PQK_DMA_IDLE) | PQK_DMA_HALTED;
}

static void complete(struct sim_channel* channel) {
  channel->memory = NULL;
  channel->length = channel->moved_bytes;
  channel->status |= PQK_DMA_IDLE | PQK_DMA_COMPLETION_IRQ;
}

static uint32_t next_beat_bytes(const struct sim_channel* channel) {
  return (uint32_t)pqk_min(BEAT_BYTES, channel->length - channel->moved_bytes);
}

void sim_channel_fail(struct sim_channel* channel, uint32_t error) {
  halt(channel);
  channel->status |= error | PQK_DMA_ERROR_IRQ;
}

bool sim_channel_ready(const struct sim_channel* channel) {
  return channel->memory && channel->delay == 0;
}

struct sim_beat sim_channel_peek(const struct sim_channel* send) {
  struct sim_beat beat = {.last = send->moved_bytes + BEAT_BYTES >= send->length};
  memcpy(&beat.data, send->memory + send->moved_bytes, next_beat_bytes(send));
  return beat;
}

void sim_channel_pop(struct sim_channel* send) {
  send->moved_bytes += next_beat_bytes(send);
  if (send->moved_bytes == send->length) complete(send);
}

/* Only TLAST ends a transfer: early, it gives a short count, and without it the channel waits. */
void sim_channel_push(struct sim_channel* receive, struct sim_beat beat) {
  if (next_beat_bytes(receive) < BEAT_BYTES) {
    sim_channel_fail(receive, PQK_DMA_INTERNAL_ERROR);
    return;
  }
  pqk_store64(receive->memory + receive->moved_bytes, beat.data);
  pqk_store64(receive->dram + receive->moved_bytes, beat.data);
  receive->moved_bytes += BEAT_BYTES;
  if (beat.last) complete(receive);
}

/* ---- Registers ---- */

static void write_control(struct sim_dma* dma, struct sim_channel* channel, uint32_t value) {
  if (value & PQK_DMA_RESET) {
    sim_dma_init(dma, dma->dram);
    dma->reset_cycles = RESET_CYCLES;
    return;
  }
  channel->control = value;
  if ((value & PQK_DMA_RUN) && !(channel->status & ERRORS)) {
    channel->status &= ~(uint32_t)PQK_DMA_HALTED;
  } else {
    halt(channel);
  }
}

static void write_length(struct sim_dma* dma, struct sim_channel* channel, uint32_t value) {
  const uint32_t length = value & PQK_DMA_MAX_LENGTH;
  if ((channel->status & PQK_DMA_HALTED) || channel->memory || length == 0) return;
  channel->length = length;
  channel->moved_bytes = 0;
  channel->delay = dma->first_beat_cycles;
  channel->status &= ~(uint32_t)PQK_DMA_IDLE;
  channel->memory = sim_dram_at(dma->dram, channel->address, length);
  channel->dram = channel->memory;
  if (dma->dram->is_coherent)
    channel->memory = sim_dram_cached_at(dma->dram, channel->address, length);
  if (!channel->memory) {
    sim_channel_fail(channel, PQK_DMA_DECODE_ERROR);
  } else if (channel->address % BEAT_BYTES != 0) {
    sim_channel_fail(channel, PQK_DMA_INTERNAL_ERROR);
  }
}

/* Finds the channel that has *offset, and makes the offset relative to it. */
static struct sim_channel* decode(struct sim_dma* dma, uint32_t* offset) {
  if (*offset < PQK_DMA_RECEIVE) return &dma->send;
  *offset -= PQK_DMA_RECEIVE;
  return &dma->receive;
}

uint32_t sim_dma_read(struct sim_dma* dma, uint32_t offset) {
  const struct sim_channel* channel = decode(dma, &offset);
  switch (offset) {
    case PQK_DMA_CONTROL:
      return channel->control | (dma->reset_cycles ? PQK_DMA_RESET : 0);
    case PQK_DMA_STATUS:
      return channel->status;
    case PQK_DMA_ADDRESS:
      return (uint32_t)channel->address;
    case PQK_DMA_ADDRESS_HIGH:
      return (uint32_t)(channel->address >> 32);
    case PQK_DMA_LENGTH:
      return channel->length;
    default:
      return 0;
  }
}

void sim_dma_write(struct sim_dma* dma, uint32_t offset, uint32_t value) {
  struct sim_channel* channel = decode(dma, &offset);
  if (dma->reset_cycles) return;
  switch (offset) {
    case PQK_DMA_CONTROL:
      write_control(dma, channel, value);
      break;
    case PQK_DMA_STATUS:
      channel->status &= ~(value & (PQK_DMA_COMPLETION_IRQ | PQK_DMA_ERROR_IRQ));
      break;
    case PQK_DMA_ADDRESS:
      channel->address = (channel->address & ~(uint64_t)UINT32_MAX) | value;
      break;
    case PQK_DMA_ADDRESS_HIGH:
      channel->address = (channel->address & UINT32_MAX) | ((uint64_t)value << 32);
      break;
    case PQK_DMA_LENGTH:
      write_length(dma, channel, value);
      break;
    default:
      break;
  }
}
