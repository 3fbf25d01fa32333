/* The two channels of the AXI DMA, with a deadline on every wait. The caller minds the caches. */
#ifndef PYNQKEM_DMA_H
#define PYNQKEM_DMA_H

#include <stdbool.h>

#include "fpga/registers.h"
#include "pynqkem.h"

/* How long a reset must last to wipe an engine. Those of ML-KEM and NewHope have shallower RAMs. */
enum { PQK_WIPE_CYCLES = 32768, PQK_SHORT_WIPE_CYCLES = 8192 };

struct pqk_dma {
  pqk_device device;
  bool wide_addresses;                           /* some buffer lies above 4 GiB */
  void (*sleep)(void* context, uint64_t cycles); /* or NULL */
};

/* Times are in cycles of the fabric's clock. */
struct pqk_wait {
  uint64_t total;              /* from the start of the wait */
  uint64_t quiet;              /* with no beat moving, where the device can tell */
  bool (*work)(void* context); /* between polls; false if there was none to do */
  void* context;
};

/* Empties the engine and the DMA, and leaves both ready. The engine's reset lasts at least so long.
 */
PQK_CHECKED pqk_status pqk_dma_reset(const struct pqk_dma* dma, uint64_t cycles);

/* Receive first: a channel that is not yet armed swallows beats. */
void pqk_dma_arm(const struct pqk_dma* dma, enum pqk_dma_channel channel, uint64_t address,
                 size_t bytes);

/* Until the channel is idle. If the response ends while it waits for sending, it leaves *is_idle
 * false, since the engine may take no more. */
PQK_CHECKED pqk_status pqk_dma_wait(const struct pqk_dma* dma, enum pqk_dma_channel channel,
                                    const struct pqk_wait* wait, bool* is_idle);

size_t pqk_dma_received_bytes(const struct pqk_dma* dma);

#endif
