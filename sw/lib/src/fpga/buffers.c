#include "fpga/buffers.h"

#include "common/error.h"
#include "common/secret.h"
#include "job_format.h"

pqk_status pqk_buffer_allocate(struct pqk_buffer* buffer, struct pqk_dma* dma) {
  const pqk_device* device = &dma->device;
  pqk_dma_buffer memory = {0};
  if (device->allocate(device->context, &memory, device->transfer_bytes) != 0) {
    return pqk_fail(PQK_ERROR_DEVICE, "could not allocate %zu bytes of DMA memory",
                    device->transfer_bytes);
  }
  buffer->memory = memory;
  if (memory.address % PQK_BEAT_BYTES != 0) {
    return pqk_fail(PQK_ERROR_DEVICE, "a DMA buffer is not aligned to %d bytes", PQK_BEAT_BYTES);
  }
  if (memory.address + device->transfer_bytes - 1 > UINT32_MAX) dma->wide_addresses = true;
  /* Dirty cache lines from the allocation must not land on a response later. */
  pqk_buffer_use(buffer, device->transfer_bytes);
  return PQK_OK;
}

void pqk_buffer_release(struct pqk_buffer* buffer, const pqk_device* device) {
  if (buffer->memory.data) device->release(device->context, &buffer->memory);
}

void pqk_buffer_use(struct pqk_buffer* buffer, size_t bytes) {
  /* What has been wiped whole counts as unused. */
  if (buffer->wiped_bytes == buffer->used_bytes || bytes > buffer->used_bytes) {
    buffer->used_bytes = bytes;
  }
  buffer->wiped_bytes = 0;
}

pqk_status pqk_buffer_sync(const struct pqk_buffer* buffer, const pqk_device* device, size_t bytes,
                           pqk_direction direction) {
  if (device->sync(device->context, &buffer->memory, bytes, direction) == 0) return PQK_OK;
  return pqk_fail(PQK_ERROR_DEVICE, "could not synchronise the cache with DMA memory");
}

void pqk_buffer_wipe(struct pqk_buffer* buffer, size_t bytes) {
  if (bytes <= buffer->wiped_bytes) return;
  pqk_wipe(buffer->memory.data + buffer->wiped_bytes, bytes - buffer->wiped_bytes);
  buffer->wiped_bytes = bytes;
  if (bytes > buffer->unflushed_bytes) buffer->unflushed_bytes = bytes;
}

pqk_status pqk_buffer_flush(struct pqk_buffer* buffer, const pqk_device* device) {
  if (buffer->unflushed_bytes == 0) return PQK_OK;
  const pqk_status status = pqk_buffer_sync(buffer, device, buffer->unflushed_bytes, PQK_TO_DEVICE);
  if (status == PQK_OK) buffer->unflushed_bytes = 0;
  return status;
}
