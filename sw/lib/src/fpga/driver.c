/* What surrounds a run of jobs: finding out about the link, recovering from faults, and wiping. */
#include "fpga/driver.h"

#include <stdlib.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/secret.h"

enum {
  /* So many in a row, since one answer may be damaged, or one line happen to be evicted. */
  GREETINGS = 3,
  RINSE_BYTES = 2048, /* more than a DMA's queues hold */
  RINSE_CYCLE_LIMIT = 100000
};

/* Wipes every buffer even if one fails. They count as clean only if the DMA is known to be idle. */
static pqk_status wipe_buffers(struct pqk_way* way, bool dma_is_idle) {
  pqk_status status = PQK_OK;
  for (struct pqk_buffer* buffer = way->buffers; buffer < way->buffers + PQK_BUFFERS; buffer++) {
    pqk_buffer_wipe(buffer, buffer->used_bytes);
    if (!dma_is_idle) buffer->wiped_bytes = 0;
    if (pqk_buffer_flush(buffer, &way->dma.device) != PQK_OK) status = PQK_ERROR_DEVICE;
  }
  return status;
}

/* The reset comes first, so that the DMA cannot write to a buffer after its wipe. A faulty one may
 * have written where the buffer was wiped already. */
static pqk_status recover(struct pqk_driver* driver, uint64_t reset_cycles) {
  const pqk_status reset = pqk_dma_reset(&driver->way.dma, reset_cycles);
  for (size_t i = 0; i < PQK_BUFFERS; i++) driver->way.buffers[i].wiped_bytes = 0;
  const pqk_status wiped = wipe_buffers(&driver->way, reset == PQK_OK);
  driver->needs_recovery = reset != PQK_OK || wiped != PQK_OK;
  return driver->needs_recovery ? PQK_ERROR_DEVICE : PQK_OK;
}

static pqk_status driver_run(struct pqk_backend* backend, const struct pqk_jobs* jobs) {
  struct pqk_driver* driver = (struct pqk_driver*)backend;
  /* A link that has lost its coherence has dirty lines to flush. */
  if (driver->was_coherent && !driver->way.link.is_coherent) driver->needs_recovery = true;
  driver->was_coherent = driver->way.link.is_coherent;
  if (driver->needs_recovery && recover(driver, 0) != PQK_OK) return PQK_ERROR_DEVICE;

  const pqk_status status = pqk_exchange(&driver->way, jobs);
  pqk_wipe_shallow_stack();
  backend->traffic = driver->way.traffic;
  if (status == PQK_OK) driver->family = jobs->family;
  if (status == PQK_OK || status == PQK_ERROR_ARGUMENT) return status;
  return recover(driver, 0) == PQK_OK ? status : PQK_ERROR_DEVICE;
}

/* ---- Wiping ---- */

static void drop_output(void* context, size_t job, const uint8_t* output) {
  (void)context, (void)job, (void)output;
}

/* A reset leaves a DMA's queues as they are, so a hash of zeros goes through both. */
static pqk_status rinse(struct pqk_driver* driver) {
  static const uint8_t zeros[RINSE_BYTES];
  const size_t bytes = pqk_min(RINSE_BYTES, driver->way.dma.device.transfer_bytes / 2);
  struct pqk_jobs hash = {.kind = PQK_KIND_HASH,
                          .family = driver->family,
                          .params = PQK_SHAKE128,
                          .cycle_limit = RINSE_CYCLE_LIMIT,
                          .in = {{zeros, 0, bytes}},
                          .out = {{.bytes = bytes}},
                          .take = drop_output};
  const pqk_status status = driver_run(&driver->backend, &hash);
  hash.count = 1;
  if (status == PQK_OK) return driver_run(&driver->backend, &hash);
  return status == PQK_ERROR_UNSUPPORTED ? PQK_OK : status;
}

pqk_status pqk_driver_wipe(struct pqk_driver* driver) {
  const bool is_shallow =
      driver->family == PQK_FAMILY_MLKEM || driver->family == PQK_FAMILY_NEWHOPE;
  const pqk_status status = recover(driver, is_shallow ? PQK_SHORT_WIPE_CYCLES : PQK_WIPE_CYCLES);
  return status == PQK_OK && driver->family ? rinse(driver) : status;
}

/* ---- Opening and closing ---- */

static bool is_understood(int answer) {
  return answer == PQK_JOB_OK || answer == PQK_JOB_UNSUPPORTED;
}

static pqk_status find_version(struct pqk_way* way) {
  way->link.job_version = PQK_JOB_VERSION;
  for (int greeting = 0; greeting < GREETINGS; greeting++) {
    int answer = -1;
    const pqk_status status = pqk_greet(way, &answer);
    if (status != PQK_OK || is_understood(answer)) return status;
  }
  way->link.job_version = PQK_FIRST_JOB_VERSION;
  return PQK_OK;
}

/* With no sync, a DMA that does not share the caches reads zeros, and its answer stays unseen. */
static pqk_status try_coherence(struct pqk_driver* driver) {
  struct pqk_way* way = &driver->way;
  way->link.is_coherent = 1;
  for (int greeting = 0; greeting < GREETINGS && way->link.is_coherent; greeting++) {
    int answer = -1;
    way->link.is_coherent = pqk_greet(way, &answer) == PQK_OK && is_understood(answer);
  }
  driver->was_coherent = way->link.is_coherent;
  return way->link.is_coherent ? PQK_OK : recover(driver, 0);
}

static void driver_close(struct pqk_backend* backend) {
  struct pqk_driver* driver = (struct pqk_driver*)backend;
  struct pqk_way* way = &driver->way;
  const bool resets = driver->needs_recovery && !driver->is_cut_off;
  (void)(resets ? recover(driver, 0) : wipe_buffers(way, true));
  for (size_t i = 0; i < PQK_BUFFERS; i++) pqk_buffer_release(&way->buffers[i], &way->dma.device);
  free(driver);
}

static pqk_status check_device(const pqk_device* device) {
  if (device->version != PQK_DEVICE_VERSION) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "the device's version must be %d", PQK_DEVICE_VERSION);
  }
  if (!device->read32 || !device->write32 || !device->allocate || !device->release ||
      !device->sync || !device->now) {
    return pqk_fail(PQK_ERROR_ARGUMENT,
                    "a device needs read32, write32, allocate, release, sync and now");
  }
  if (device->transfer_bytes > PQK_DMA_MAX_LENGTH) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "the DMA moves at most %d bytes in a transfer",
                    PQK_DMA_MAX_LENGTH);
  }
  return PQK_OK;
}

pqk_status pqk_driver_open(struct pqk_backend** backend, const pqk_device* device) {
  pqk_status status = check_device(device);
  if (status != PQK_OK) return status;
  struct pqk_driver* driver = calloc(1, sizeof *driver);
  if (!driver) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  struct pqk_way* way = &driver->way;
  driver->backend =
      (struct pqk_backend){.run = driver_run, .close = driver_close, .link = &way->link};
  way->dma.device = *device;
  if (device->transfer_bytes == 0) way->dma.device.transfer_bytes = PQK_DEFAULT_TRANSFER_BYTES;

  for (size_t i = 0; i < PQK_BUFFERS && status == PQK_OK; i++) {
    status = pqk_buffer_allocate(&way->buffers[i], &way->dma);
  }
  /* Whoever had the device last may have left it in any state. */
  if (status == PQK_OK) status = recover(driver, 0);
  if (status == PQK_OK) {
    status = find_version(way);
    driver->needs_recovery = status != PQK_OK;
  }
  /* Only checksums would show a line that coherence had missed. */
  if (status == PQK_OK && way->link.job_version == PQK_JOB_VERSION) status = try_coherence(driver);
  if (status != PQK_OK) {
    pqk_backend_close(&driver->backend);
    return status;
  }
  *backend = &driver->backend;
  return PQK_OK;
}
