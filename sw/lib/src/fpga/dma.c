#include "fpga/dma.h"

#include <inttypes.h>

#include "common/error.h"
#include "pynqkem_board.h"

enum {
  CONTROL_CYCLE_LIMIT = 100000, /* for a reset or a start, which take a few dozen */
  /* A register access costs cycles, so a wait does little else than read the one it is after. */
  POLLS_PER_CHECK = 256,
  /* After so long with nothing to do, a wait sleeps for a share of that time between polls. */
  SPIN_CYCLES = 16384,
  NAP_SHARE = 16
};

static uint32_t read_register(const struct pqk_dma* dma, uint32_t channel, uint32_t offset) {
  return dma->device.read32(dma->device.context, dma->device.dma_base + channel + offset);
}

static void write_register(const struct pqk_dma* dma, uint32_t channel, uint32_t offset,
                           uint32_t value) {
  dma->device.write32(dma->device.context, dma->device.dma_base + channel + offset, value);
}

static uint64_t now(const struct pqk_dma* dma) { return dma->device.now(dma->device.context); }

/* ---- Reset ---- */

static void set_engine_reset(const struct pqk_dma* dma, uint32_t value) {
  dma->device.write32(dma->device.context, dma->device.reset_base + PQK_GPIO_DATA, value);
}

/* Every wait reads the clock before the register, so that time which this thread spent descheduled
 * is never held against hardware that has finished meanwhile. */
static bool bit_clears(const struct pqk_dma* dma, uint32_t channel, uint32_t offset, uint32_t bit) {
  const uint64_t start = now(dma);
  for (bool late = false; !late;) {
    late = now(dma) - start > CONTROL_CYCLE_LIMIT;
    if (!(read_register(dma, channel, offset) & bit)) return true;
  }
  return false;
}

static bool start_channel(const struct pqk_dma* dma, uint32_t channel) {
  write_register(dma, channel, PQK_DMA_CONTROL, PQK_DMA_RUN);
  return bit_clears(dma, channel, PQK_DMA_STATUS, PQK_DMA_HALTED);
}

/* A simulated device's time passes only in register accesses. */
static void pass_time(const struct pqk_dma* dma, uint64_t cycles) {
  const uint64_t start = now(dma);
  if (dma->sleep) dma->sleep(dma->device.context, cycles);
  while (now(dma) - start < cycles) (void)read_register(dma, PQK_DMA_SEND, PQK_DMA_CONTROL);
}

pqk_status pqk_dma_reset(const struct pqk_dma* dma, uint64_t cycles) {
  /* The engine is held until the DMA has let go, or the rest of a packet would enter it. A reset
   * of either channel resets both. */
  set_engine_reset(dma, PQK_GPIO_ENGINE_RESET);
  write_register(dma, PQK_DMA_SEND, PQK_DMA_CONTROL, PQK_DMA_RESET);
  if (!bit_clears(dma, PQK_DMA_SEND, PQK_DMA_CONTROL, PQK_DMA_RESET)) {
    return pqk_fail(PQK_ERROR_DEVICE, "the DMA does not come out of reset");
  }
  if (cycles) pass_time(dma, cycles);
  set_engine_reset(dma, 0);
  if (!start_channel(dma, PQK_DMA_RECEIVE) || !start_channel(dma, PQK_DMA_SEND)) {
    return pqk_fail(PQK_ERROR_DEVICE, "the DMA stays halted when told to run");
  }
  return PQK_OK;
}

static pqk_status reset_device(const pqk_device* device, uint64_t cycles) {
  if (!device || device->version != PQK_DEVICE_VERSION || !device->read32 || !device->write32 ||
      !device->now) {
    return pqk_fail(PQK_ERROR_ARGUMENT,
                    "a reset needs a device of version %d with read32, write32 and now",
                    PQK_DEVICE_VERSION);
  }
  return pqk_dma_reset(&(struct pqk_dma){.device = *device}, cycles);
}

pqk_status pqk_reset_device(const pqk_device* device) { return reset_device(device, 0); }

pqk_status pqk_wipe_device(const pqk_device* device) {
  return reset_device(device, PQK_WIPE_CYCLES);
}

/* ---- Transfers ---- */

void pqk_dma_arm(const struct pqk_dma* dma, enum pqk_dma_channel channel, uint64_t address,
                 size_t bytes) {
  write_register(dma, channel, PQK_DMA_ADDRESS, (uint32_t)address);
  if (dma->wide_addresses) {
    write_register(dma, channel, PQK_DMA_ADDRESS_HIGH, (uint32_t)(address >> 32));
  }
  write_register(dma, channel, PQK_DMA_LENGTH, (uint32_t)bytes);
}

size_t pqk_dma_received_bytes(const struct pqk_dma* dma) {
  return read_register(dma, PQK_DMA_RECEIVE, PQK_DMA_LENGTH);
}

/* An error halts its channel. */
static pqk_status check_running(uint32_t channel, uint32_t status) {
  if (!(status & PQK_DMA_HALTED)) return PQK_OK;
  const char* cause = "it was stopped";
  if (status & PQK_DMA_DECODE_ERROR) {
    cause = "no memory at that address";
  } else if (status & PQK_DMA_SLAVE_ERROR) {
    cause = "the memory reported an error";
  } else if (status & PQK_DMA_INTERNAL_ERROR) {
    cause = channel == PQK_DMA_RECEIVE ? "the response was too long" : "an internal error";
  }
  return pqk_fail(PQK_ERROR_DEVICE, "the DMA halted while %s: %s (status 0x%08" PRIX32 ")",
                  channel == PQK_DMA_SEND ? "sending" : "receiving", cause, status);
}

static bool is_overdue(const struct pqk_dma* dma, const struct pqk_wait* wait, uint64_t start,
                       uint64_t time) {
  if (time - start > wait->total) return true;
  const uint64_t last_beat =
      dma->device.last_beat ? dma->device.last_beat(dma->device.context) : time;
  return time > (last_beat > start ? last_beat : start) + wait->quiet;
}

static pqk_status report_timeout(const struct pqk_dma* dma, uint32_t channel, uint64_t start) {
  const char* diagnosis = dma->device.diagnose ? dma->device.diagnose(dma->device.context) : "";
  return pqk_fail(
      PQK_ERROR_DEVICE, "the engine stalled: %s after %" PRIu64 " cycles%s%s",
      channel == PQK_DMA_SEND ? "it had not taken the whole request" : "its response had not ended",
      now(dma) - start, *diagnosis ? "; " : "", diagnosis);
}

/* On a Cortex-A9 the clock is a system call, so a short wait never reads it. */
pqk_status pqk_dma_wait(const struct pqk_dma* dma, enum pqk_dma_channel channel,
                        const struct pqk_wait* wait, bool* is_idle) {
  const uint32_t other = channel == PQK_DMA_SEND ? PQK_DMA_RECEIVE : PQK_DMA_SEND;
  uint64_t start = 0, worked_at = 0;
  unsigned polls = POLLS_PER_CHECK;
  *is_idle = false;
  for (bool is_first = true, late = false;; is_first = false) {
    bool has_worked = is_first;
    for (; polls > 0; polls--) {
      const uint32_t status = read_register(dma, channel, PQK_DMA_STATUS);
      *is_idle = status & PQK_DMA_IDLE;
      if (status & (PQK_DMA_IDLE | PQK_DMA_HALTED)) return check_running(channel, status);
      has_worked |= wait->work(wait->context);
    }
    const uint32_t others = read_register(dma, other, PQK_DMA_STATUS);
    if (others & PQK_DMA_HALTED) return check_running(other, others);
    if (other == PQK_DMA_RECEIVE && (others & PQK_DMA_IDLE)) return PQK_OK;
    if (late) return report_timeout(dma, channel, start);

    const uint64_t time = now(dma);
    if (is_first) start = time;
    if (has_worked) worked_at = time;
    late = is_overdue(dma, wait, start, time);
    const bool naps = dma->sleep && time - worked_at >= SPIN_CYCLES;
    if (naps) dma->sleep(dma->device.context, (time - worked_at) / NAP_SHARE);
    polls = late || naps ? 1 : POLLS_PER_CHECK;
  }
}
