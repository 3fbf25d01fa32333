#include "board/xrt.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"

#define SET_UP_XRT "run `export XILINX_XRT=/usr`, as the login shell of `sudo -i` does"

enum { PATH_BYTES = 4096 };

static struct pqk_xrt_calls xrt;
static void* device;
static pid_t device_owner; /* a forked child opens its own, or its buffers would outlive it */

/* Older releases keep their buffers in a table that has no lock, so we make one call at a time. */
static pthread_mutex_t xrt_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_watch = PTHREAD_ONCE_INIT;

static void lock_xrt(void) { (void)pthread_mutex_lock(&xrt_mutex); }
static void unlock_xrt(void) { (void)pthread_mutex_unlock(&xrt_mutex); }
static void watch_forks(void) { (void)pthread_atfork(lock_xrt, unlock_xrt, unlock_xrt); }

/* ISO C has no cast from dlsym's result to a function. */
static bool find_call(void* library, const char* name, void* call) {
  void* address = dlsym(library, name);
  memcpy(call, (const void*)&address, sizeof address);
  return address != NULL;
}
#define FIND_CALL(library, name) find_call(library, #name, (void*)&xrt.name)

/* xrtDeviceOpen aborts the process unless $XILINX_XRT/lib has libxrt_core. */
static pqk_status load_library(void) {
  const char* root = getenv("XILINX_XRT");
  if (!root || !*root) return pqk_fail(PQK_ERROR_DEVICE, "XILINX_XRT is not set: " SET_UP_XRT);
  char path[PATH_BYTES];
  (void)snprintf(path, sizeof path, "%s/lib/libxrt_core.so.2", root);
  if (access(path, R_OK) != 0) {
    return pqk_fail(PQK_ERROR_DEVICE, "XRT is not in %.200s, where XILINX_XRT points: " SET_UP_XRT,
                    root);
  }
  (void)snprintf(path, sizeof path, "%s/lib/libxrt_coreutil.so.2", root);
  /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): XRT loads its parts from there too */
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library && FIND_CALL(library, xrtDeviceOpen) && FIND_CALL(library, xrtBOAlloc) &&
      FIND_CALL(library, xrtBOMap) && FIND_CALL(library, xrtBOAddress) &&
      FIND_CALL(library, xrtBOSync) && FIND_CALL(library, xrtBOFree)) {
    return PQK_OK;
  }
  return pqk_fail(PQK_ERROR_DEVICE, "cannot load XRT (%.500s): use the XRT of a PYNQ 3 image",
                  dlerror());
}

static pqk_status open_device(void) {
  const pqk_status status = device ? PQK_OK : load_library();
  if (status != PQK_OK) return status;
  void* opened = xrt.xrtDeviceOpen(0);
  if (!opened) {
    return pqk_fail(PQK_ERROR_DEVICE, "XRT finds no device: load its driver with `modprobe zocl`");
  }
  device = opened;
  device_owner = getpid();
  return PQK_OK;
}

pqk_status pqk_xrt_start(void) {
  (void)pthread_once(&fork_watch, watch_forks);
  lock_xrt();
  const pqk_status status = device_owner == getpid() ? PQK_OK : open_device();
  unlock_xrt();
  return status;
}

pqk_status pqk_xrt_allocate(pqk_dma_buffer* buffer, size_t bytes) {
  lock_xrt();
  pqk_dma_buffer made = {.handle = xrt.xrtBOAlloc(device, bytes, PQK_XRT_CACHEABLE, 0)};
  if (made.handle) {
    made.data = xrt.xrtBOMap(made.handle);
    made.address = xrt.xrtBOAddress(made.handle);
  }
  unlock_xrt();
  if (made.data && made.address <= (UINT64_C(1) << 32) - bytes) {
    *buffer = made;
    return PQK_OK;
  }
  if (made.handle) pqk_xrt_release(NULL, &made);
  if (made.data) {
    return pqk_fail(PQK_ERROR_DEVICE,
                    "XRT put a buffer at 0x%" PRIX64
                    ", beyond the DMA's reach: boot with cma=128M@0-2G",
                    made.address);
  }
  return pqk_fail(PQK_ERROR_DEVICE,
                  "XRT could not allocate %zu bytes of contiguous memory: close what holds it (see "
                  "CmaFree in /proc/meminfo), or boot with a larger cma=",
                  bytes);
}

void pqk_xrt_release(void* context, pqk_dma_buffer* buffer) {
  (void)context;
  lock_xrt();
  (void)xrt.xrtBOFree(buffer->handle);
  unlock_xrt();
}

int pqk_xrt_sync(void* context, const pqk_dma_buffer* buffer, size_t bytes,
                 pqk_direction direction) {
  (void)context;
  if (bytes == 0) return 0;
  const unsigned way = direction == PQK_TO_DEVICE ? PQK_XRT_TO_DEVICE : PQK_XRT_FROM_DEVICE;
  lock_xrt();
  const int result = xrt.xrtBOSync(buffer->handle, way, bytes, 0);
  unlock_xrt();
  return result;
}
