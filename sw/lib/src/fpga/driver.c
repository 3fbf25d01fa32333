/* Cuts a run of jobs into transfers, and keeps the engine busy with two pairs of DMA buffers:
 * while one transfer runs, the last is unpacked and the next is packed. */
#include "fpga/driver.h"

#include <stdlib.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/secret.h"
#include "fpga/dma.h"
#include "fpga/packet.h"
#include "fpga/registers.h"

/* What a deadline allows for moving a beat, on a memory bus that others use too. */
enum { CYCLES_PER_BEAT_LIMIT = 64, SLOTS = 2 };

struct buffer {
  pqk_dma_buffer memory; /* data is NULL until allocated */
  size_t used_bytes;     /* how much of it may hold secrets */
};

struct slot {
  struct buffer request, response;
  struct pqk_transfer transfer;
  size_t received_bytes;
};

struct driver {
  struct pqk_backend backend;
  struct pqk_dma dma;
  struct slot slots[SLOTS];
  uint16_t sequence;
  bool needs_recovery; /* the device's state is unknown, or its buffers may hold secrets */
};

/* ---- Buffers ---- */

static pqk_status allocate(struct driver* driver, struct buffer* buffer) {
  const pqk_device* device = &driver->dma.device;
  pqk_dma_buffer memory = {0};
  if (device->allocate(device->context, &memory, device->transfer_bytes) != 0) {
    return pqk_fail(PQK_ERROR_DEVICE, "could not allocate %zu bytes of DMA memory",
                    device->transfer_bytes);
  }
  buffer->memory = memory;
  if (memory.address % PQK_BEAT_BYTES != 0) {
    return pqk_fail(PQK_ERROR_DEVICE, "a DMA buffer is not aligned to %d bytes", PQK_BEAT_BYTES);
  }
  if (memory.address + device->transfer_bytes - 1 > UINT32_MAX) driver->dma.wide_addresses = true;
  /* Dirty cache lines from the allocation must not land on a response later. */
  buffer->used_bytes = device->transfer_bytes;
  return PQK_OK;
}

static void release(struct driver* driver, struct buffer* buffer) {
  const pqk_device* device = &driver->dma.device;
  if (buffer->memory.data) device->release(device->context, &buffer->memory);
}

static pqk_status sync_buffer(struct driver* driver, const struct buffer* buffer, size_t bytes,
                              pqk_direction direction) {
  const pqk_device* device = &driver->dma.device;
  if (device->sync(device->context, &buffer->memory, bytes, direction) == 0) return PQK_OK;
  return pqk_fail(PQK_ERROR_DEVICE, "could not synchronise the cache with DMA memory");
}

static void mark_used(struct buffer* buffer, size_t bytes) {
  if (bytes > buffer->used_bytes) buffer->used_bytes = bytes;
}

/* The flush carries the zeros to DRAM, and leaves no dirty line to overwrite a later response. */
static pqk_status wipe(struct driver* driver, struct buffer* buffer) {
  if (buffer->used_bytes == 0) return PQK_OK;
  pqk_wipe(buffer->memory.data, buffer->used_bytes);
  return sync_buffer(driver, buffer, buffer->used_bytes, PQK_TO_DEVICE);
}

/* Wipes every buffer even if one fails. They count as clean only if the DMA is known to be idle. */
static pqk_status wipe_all(struct driver* driver, bool dma_is_idle) {
  pqk_status status = PQK_OK;
  for (struct slot* slot = driver->slots; slot < driver->slots + SLOTS; slot++) {
    if (wipe(driver, &slot->request) != PQK_OK) status = PQK_ERROR_DEVICE;
    if (wipe(driver, &slot->response) != PQK_OK) status = PQK_ERROR_DEVICE;
    if (status == PQK_OK && dma_is_idle) slot->request.used_bytes = slot->response.used_bytes = 0;
  }
  return status;
}

/* The reset comes first, so that the DMA cannot write to a buffer after its wipe. */
static pqk_status recover(struct driver* driver) {
  const pqk_status reset = pqk_dma_reset(&driver->dma);
  const pqk_status wiped = wipe_all(driver, reset == PQK_OK);
  driver->needs_recovery = reset != PQK_OK || wiped != PQK_OK;
  return driver->needs_recovery ? PQK_ERROR_DEVICE : PQK_OK;
}

/* ---- The four steps of a transfer ---- */

static pqk_status pack(struct driver* driver, struct slot* slot, const struct pqk_jobs* jobs,
                       size_t first, size_t capacity) {
  slot->transfer = (struct pqk_transfer){
      .jobs = jobs,
      .first = first,
      .count = pqk_min(jobs->count - first, capacity),
      .sequence = ++driver->sequence,
  };
  const size_t request_bytes = pqk_request_bytes(&slot->transfer);
  mark_used(&slot->request, request_bytes);
  mark_used(&slot->response, pqk_response_bytes(&slot->transfer));
  pqk_request_write(&slot->transfer, slot->request.memory.data);
  return sync_buffer(driver, &slot->request, request_bytes, PQK_TO_DEVICE);
}

static void start(struct driver* driver, const struct slot* slot) {
  pqk_dma_start(&driver->dma, slot->request.memory.address, pqk_request_bytes(&slot->transfer),
                slot->response.memory.address, pqk_response_bytes(&slot->transfer));
}

static pqk_status finish(struct driver* driver, struct slot* slot) {
  const struct pqk_transfer* transfer = &slot->transfer;
  const uint64_t request_bytes = pqk_request_bytes(transfer);
  const uint64_t response_bytes = pqk_response_bytes(transfer);
  const uint64_t job_limit = transfer->jobs->cycle_limit;
  const struct pqk_deadline deadline = {
      .total = ((transfer->count + 1) * job_limit) +
               ((request_bytes + response_bytes) / PQK_BEAT_BYTES * CYCLES_PER_BEAT_LIMIT),
      .quiet = job_limit,
  };
  const pqk_status status = pqk_dma_finish(&driver->dma, deadline, &slot->received_bytes);
  if (status != PQK_OK) return status;
  if (slot->received_bytes > response_bytes) {
    return pqk_fail(PQK_ERROR_DEVICE, "the DMA claims more bytes than it was given room for");
  }
  driver->backend.traffic.bytes_to_device += request_bytes;
  driver->backend.traffic.bytes_from_device += slot->received_bytes;
  driver->backend.traffic.round_trips++;
  return PQK_OK;
}

static pqk_status unpack(struct driver* driver, const struct slot* slot) {
  const uint8_t* response = slot->response.memory.data;
  pqk_status status = sync_buffer(driver, &slot->response, slot->received_bytes, PQK_FROM_DEVICE);
  if (status == PQK_OK)
    status = pqk_response_check(&slot->transfer, response, slot->received_bytes);
  if (status == PQK_OK) pqk_response_read(&slot->transfer, response);
  return status;
}

/* A run of no jobs is still one transfer: the question that job_format.h describes. */
static pqk_status exchange(struct driver* driver, const struct pqk_jobs* jobs, size_t capacity) {
  struct slot* running = &driver->slots[0];
  struct slot* waiting = &driver->slots[1];
  pqk_status status = pack(driver, running, jobs, 0, capacity);
  if (status == PQK_OK) start(driver, running);

  for (bool more = true; more && status == PQK_OK;) {
    const size_t next = running->transfer.first + running->transfer.count;
    more = next < jobs->count;
    if (more) status = pack(driver, waiting, jobs, next, capacity);
    if (status == PQK_OK) status = finish(driver, running);
    if (status == PQK_OK && more) start(driver, waiting);
    if (status == PQK_OK) status = unpack(driver, running);

    struct slot* emptied = running;
    running = waiting;
    waiting = emptied;
  }
  return status;
}

/* ---- The backend ---- */

static pqk_status driver_run(struct pqk_backend* backend, const struct pqk_jobs* jobs) {
  struct driver* driver = (struct driver*)backend;
  const size_t transfer_bytes = driver->dma.device.transfer_bytes;
  const size_t capacity = pqk_packet_capacity(jobs, transfer_bytes);
  if (capacity == 0) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "transfers of %zu bytes are too small for one job",
                    transfer_bytes);
  }
  if (driver->needs_recovery && recover(driver) != PQK_OK) return PQK_ERROR_DEVICE;

  pqk_status status = exchange(driver, jobs, capacity);
  if (status == PQK_OK) status = wipe_all(driver, true);
  if (status != PQK_OK && recover(driver) != PQK_OK) return PQK_ERROR_DEVICE;
  return status;
}

static void driver_close(struct pqk_backend* backend) {
  struct driver* driver = (struct driver*)backend;
  if (driver->needs_recovery) (void)recover(driver);
  for (struct slot* slot = driver->slots; slot < driver->slots + SLOTS; slot++) {
    release(driver, &slot->request);
    release(driver, &slot->response);
  }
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
  struct driver* driver = calloc(1, sizeof *driver);
  if (!driver) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  driver->backend = (struct pqk_backend){.run = driver_run, .close = driver_close};
  driver->dma.device = *device;
  if (device->transfer_bytes == 0) driver->dma.device.transfer_bytes = PQK_DEFAULT_TRANSFER_BYTES;

  for (struct slot* slot = driver->slots; slot < driver->slots + SLOTS; slot++) {
    if (status == PQK_OK) status = allocate(driver, &slot->request);
    if (status == PQK_OK) status = allocate(driver, &slot->response);
  }
  /* Whoever had the device last may have left it in any state. */
  if (status == PQK_OK) status = recover(driver);
  if (status != PQK_OK) {
    driver_close(&driver->backend);
    return status;
  }
  *backend = &driver->backend;
  return PQK_OK;
}
