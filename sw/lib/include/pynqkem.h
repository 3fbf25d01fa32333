/* Post-quantum key encapsulation, in software or on an engine in the fabric of a Zynq.
 *
 * The rules of this interface (docs/api.md has more):
 *   - The caller owns every buffer. Buffers need no alignment, and an output overlaps nothing.
 *   - A batch is `count` items back to back in each buffer. With a count of 0 all may be NULL.
 *   - A call that fails leaves its outputs zeroed, or untouched if its arguments were refused.
 *   - A key that fails the scheme's input check fails its own items alone, with PQK_ERROR_KEY.
 *   - A forged ciphertext is not an error.
 *   - One thread uses a pqk_kem at a time. Two of them share nothing, but for a real board.
 */
#ifndef PYNQKEM_H
#define PYNQKEM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PQK_API __attribute__((visibility("default")))
#define PQK_CHECKED __attribute__((warn_unused_result))

typedef enum pqk_status {
  PQK_OK = 0,
  PQK_ERROR_ARGUMENT = 1,    /* a NULL pointer, or a count or size that makes no sense */
  PQK_ERROR_RANDOM = 2,      /* the operating system gave no randomness */
  PQK_ERROR_MEMORY = 3,      /* the heap is full */
  PQK_ERROR_UNSUPPORTED = 4, /* the engine lacks something that the scheme needs */
  PQK_ERROR_DEVICE = 5,      /* a fault in the DMA or the engine; the next call starts afresh */
  PQK_ERROR_KEY = 6          /* a key fails an input check; the batch's other items succeed */
} pqk_status;

/* Why this thread's latest failed call failed, as one line of text. */
PQK_API const char* pqk_last_error(void);

/* ---- Schemes ---- */

typedef struct pqk_scheme {
  const char* name;
  const char* family; /* also the name of the overlay that serves it */
  size_t public_key_bytes, secret_key_bytes, ciphertext_bytes, shared_secret_bytes;
  size_t keygen_coin_bytes, encaps_coin_bytes;
  int experimental; /* not a standard: for measurements only */
} pqk_scheme;

/* The schemes in order; NULL past the last. */
PQK_API const pqk_scheme* pqk_scheme_at(size_t index);

/* Ignores letter case, hyphens, underscores and spaces. NULL if there is no such scheme. */
PQK_API const pqk_scheme* pqk_scheme_find(const char* name);

/* ---- Devices: an AXI DMA in simple mode, an engine, and an AXI GPIO bit that resets it ---- */

typedef struct pqk_dma_buffer {
  uint8_t* data;    /* as the processor sees it */
  uint64_t address; /* as the DMA sees it; a multiple of 8 */
  void* handle;     /* for the device's own use */
} pqk_dma_buffer;

typedef enum pqk_direction { PQK_TO_DEVICE = 0, PQK_FROM_DEVICE = 1 } pqk_direction;

enum { PQK_DEVICE_VERSION = 1, PQK_DEFAULT_TRANSFER_BYTES = 512 * 1024 };

/* Each operation gets `context` first. Those that return int give 0 on success. */
typedef struct pqk_device {
  uint32_t version; /* PQK_DEVICE_VERSION */
  void* context;
  uint64_t dma_base;     /* the address of the DMA's registers */
  uint64_t reset_base;   /* the address of the GPIO's; a 1 in bit 0 holds the engine in reset */
  size_t transfer_bytes; /* the size of each of four DMA buffers, below 2^26; 0 for the default */

  uint32_t (*read32)(void* context, uint64_t address);
  void (*write32)(void* context, uint64_t address, uint32_t value);
  int (*allocate)(void* context, pqk_dma_buffer* buffer, size_t bytes);
  void (*release)(void* context, pqk_dma_buffer* buffer);
  /* Flushes or invalidates the cache over the first `bytes` of the buffer. */
  int (*sync)(void* context, const pqk_dma_buffer* buffer, size_t bytes, pqk_direction direction);
  /* Monotonic time, in periods of the fabric's clock. */
  uint64_t (*now)(void* context);

  /* Optional: the time at which a beat last moved. With it a stalled engine is found sooner. */
  uint64_t (*last_beat)(void* context);
  /* Optional: what is known about a stalled engine, for the error message. */
  const char* (*diagnose)(void* context);
} pqk_device;

/* ---- Key encapsulation ---- */

typedef struct pqk_kem pqk_kem;

/* `scheme` comes from pqk_scheme_at or pqk_scheme_find. On failure *kem is NULL. */
PQK_API PQK_CHECKED pqk_status pqk_open_cpu(pqk_kem** kem, const pqk_scheme* scheme);

/* The code that pqk_open_cpu takes: "avx2", "neon" or "portable". The environment variable
 * PYNQKEM_CPU=portable asks for the last. */
PQK_API const char* pqk_cpu_code(void);

enum { PQK_MAX_THREADS = 256 };

/* Lets the batches of a pqk_kem from pqk_open_cpu use so many threads. It starts with 1. */
PQK_API PQK_CHECKED pqk_status pqk_set_threads(pqk_kem* kem, size_t threads);

/* Resets the device, and asks its engine whether it can run the scheme. The table is copied; its
 * context must outlive the pqk_kem, and nothing else may drive the device during a call. */
PQK_API PQK_CHECKED pqk_status pqk_open_device(pqk_kem** kem, const pqk_scheme* scheme,
                                               const pqk_device* device);

/* Accepts NULL. */
PQK_API void pqk_close(pqk_kem* kem);

/* `coins` is what the scheme's randombytes calls would return, concatenated; NULL draws them from
 * the operating system. */
PQK_API PQK_CHECKED pqk_status pqk_keygen(pqk_kem* kem, uint8_t* pk, uint8_t* sk,
                                          const uint8_t* coins);
PQK_API PQK_CHECKED pqk_status pqk_encaps(pqk_kem* kem, uint8_t* ct, uint8_t* ss, const uint8_t* pk,
                                          const uint8_t* coins);
PQK_API PQK_CHECKED pqk_status pqk_decaps(pqk_kem* kem, uint8_t* ss, const uint8_t* sk,
                                          const uint8_t* ct);

/* `statuses` is NULL or takes a status for each item. The result is PQK_OK if all of them are. */
PQK_API PQK_CHECKED pqk_status pqk_keygen_batch(pqk_kem* kem, size_t count, uint8_t* pks,
                                                uint8_t* sks, const uint8_t* coins,
                                                pqk_status* statuses);
PQK_API PQK_CHECKED pqk_status pqk_encaps_batch(pqk_kem* kem, size_t count, uint8_t* cts,
                                                uint8_t* sss, const uint8_t* pks,
                                                const uint8_t* coins, pqk_status* statuses);
/* `sk_count` is `count`, or 1 for one key that serves every item. */
PQK_API PQK_CHECKED pqk_status pqk_decaps_batch(pqk_kem* kem, size_t count, uint8_t* sss,
                                                const uint8_t* sks, size_t sk_count,
                                                const uint8_t* cts, pqk_status* statuses);

typedef struct pqk_traffic {
  uint64_t bytes_to_device, bytes_from_device, round_trips;
} pqk_traffic;

/* The DMA transfers completed since the pqk_kem was opened; all 0 in software. */
PQK_API pqk_traffic pqk_traffic_so_far(const pqk_kem* kem);

/* What the driver has found out about the way to its engine. */
typedef struct pqk_link {
  int job_version; /* 2 has checksums, and 1 has none */
  int is_coherent; /* the DMA shares the processor's caches, so a call does not sync them */
} pqk_link;

/* All 0 in software. */
PQK_API pqk_link pqk_link_of(const pqk_kem* kem);

#ifdef __cplusplus
}
#endif

#endif
