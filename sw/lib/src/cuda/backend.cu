// The backend: it plans a batch, and deals its chunks out to lanes in turn.
#include <pthread.h>
#include <stdlib.h>

#include "cuda/lane.cuh"

extern "C" {
#include "cuda/backend.h"
}

namespace pqk {
namespace {

constexpr size_t LANES = 8;
// A chunk's public keys and ciphertexts come to about this: enough items to fill a large card.
constexpr size_t CHUNK_BYTES = 32 << 20;
// With ordinary memory the processor's copies are the slow part. Each lane then gets a thread, and
// chunks that stay in its cache.
constexpr size_t STAGED_CHUNK_ITEMS = 2048;
// A batch too small to give each lane a chunk is cut finer, down to this part of one.
constexpr size_t FINEST_CUT = 8;

struct Backend {
  pqk_backend base;
  int card;
  size_t block, chunk_items;
  size_t tuned_chunk_items;  // 0 unless the caller has chosen
  Lane lanes[LANES];
};

// Makes a card the thread's current one for a while.
class OnCard {
 public:
  explicit OnCard(int card) {
    error = cudaGetDevice(&before_);
    if (!error && before_ != card) error = cudaSetDevice(card);
    changed_ = !error && before_ != card;
  }
  ~OnCard() {
    if (changed_) (void)cudaSetDevice(before_);
  }

  cudaError_t error;

 private:
  int before_ = 0;
  bool changed_;
};

// ---- Planning ----

Buffer buffer_of(const Backend& backend, const uint8_t* base, size_t stride, size_t bytes,
                 size_t count) {
  Buffer buffer = {{const_cast<uint8_t*>(base), stride, bytes}, Route::NONE, false};
  if (bytes == 0) return buffer;
  int card = -1;
  if (!base) {
    buffer.route = Route::DRAWN;
  } else if (place_of(base, buffer.bytes_for(count), &card) == Place::ORDINARY) {
    buffer.route = Route::STAGED;
  } else {
    const bool usable = card == backend.card && reinterpret_cast<uintptr_t>(base) % 8 == 0;
    buffer.route = usable ? Route::IN_PLACE : Route::COPIED;
  }
  return buffer;
}

size_t chunk_items_for(const Backend& backend, const Plan& plan) {
  const size_t count = plan.batch->count, even = divide_up(count, LANES);
  if (backend.tuned_chunk_items) return smaller(backend.tuned_chunk_items, count);
  const size_t full =
      plan.is_staged() ? smaller(backend.chunk_items, STAGED_CHUNK_ITEMS) : backend.chunk_items;
  const size_t finest = smaller(divide_up(full, FINEST_CUT), count);
  return even < finest ? finest : smaller(even, full);
}

pqk_status find_family(Family& family, unsigned number) {
#define FIND(NUMBER, name)    \
  if (number == NUMBER) {     \
    family = name##_family(); \
    return PQK_OK;            \
  }
  PQK_FAMILIES(FIND)
  return pqk_unknown_family(number);
}

pqk_status make_plan(Plan& plan, const Backend& backend, const pqk_batch& batch) {
  if (const pqk_status status = find_family(plan.family, batch.family)) return status;
  plan.batch = &batch;
  plan.block = unsigned(backend.block);
  for (int i = 0; i < 2; i++) {
    const pqk_input& in = batch.in[i];
    const pqk_output& out = batch.out[i];
    plan.in[i] = buffer_of(backend, in.base, in.stride, in.bytes, batch.count);
    plan.out[i] = buffer_of(backend, out.base, out.stride, out.bytes, batch.count);
  }
  plan.chunk_items = chunk_items_for(backend, plan);
  Buffer& coins_or_key = plan.in[batch.kind == PQK_KIND_ENCAPS ? 1 : 0];
  coins_or_key.is_secret = plan.out[batch.kind == PQK_KIND_DECAPS ? 0 : 1].is_secret = true;
  return coins_or_key.route == Route::DRAWN ? pqk_random(plan.coin_seed, COIN_SEED_BYTES) : PQK_OK;
}

// Where memory is short, chunks shrink until they fit.
cudaError_t reserve_lanes(Backend& backend, Plan& plan, size_t* lanes) {
  for (;; plan.chunk_items /= 2) {
    *lanes = smaller(divide_up(plan.batch->count, plan.chunk_items), LANES);
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < *lanes && !error; i++) error = backend.lanes[i].reserve(plan);
    if (error != cudaErrorMemoryAllocation) return error;
    for (Lane& lane : backend.lanes) lane.release();
    if (plan.chunk_items == 1) return error;
  }
}

// ---- Running ----

// The lanes from `first` to before `end`, of `lanes` in all, and the thread that drives them.
struct Driver {
  Backend* backend;
  const Plan* plan;
  size_t first, end, lanes;
  pthread_t thread;
  bool started;
};

void* drive(void* argument) {
  const Driver& driver = *static_cast<Driver*>(argument);
  const Plan& plan = *driver.plan;
  Lane* lanes = driver.backend->lanes;
  const OnCard on_card(driver.backend->card);
  lanes[driver.first].error = on_card.error;
  for (size_t chunk = 0; chunk * plan.chunk_items < plan.batch->count; chunk++) {
    const size_t lane = chunk % driver.lanes;
    if (lane < driver.first || lane >= driver.end) continue;
    lanes[lane].advance(plan, chunk * plan.chunk_items);
    if (lanes[lane].error) break;
  }
  for (size_t i = driver.first; i < driver.end; i++) lanes[i].begin_wipe();
  for (size_t i = driver.first; i < driver.end; i++) lanes[i].end_batch(plan);
  return nullptr;
}

// The caller's thread takes the first share, and any for which no thread can be had.
void drive_all(Backend& backend, const Plan& plan, size_t lanes) {
  const size_t count = plan.is_staged() ? lanes : 1;
  Driver drivers[LANES];
  for (size_t i = 0; i < count; i++) {
    drivers[i] = {&backend, &plan, i * lanes / count, (i + 1) * lanes / count, lanes, {}, false};
    drivers[i].started = i > 0 && !pthread_create(&drivers[i].thread, nullptr, drive, &drivers[i]);
  }
  for (size_t i = 0; i < count; i++) {
    if (drivers[i].started) {
      pthread_join(drivers[i].thread, nullptr);
    } else {
      drive(&drivers[i]);
    }
  }
}

void count_traffic(pqk_traffic& traffic, const Plan& plan) {
  const size_t count = plan.batch->count, chunks = divide_up(count, plan.chunk_items);
  const auto bytes = [&](const Buffer& buffer) -> size_t {
    if (buffer.route == Route::IN_PLACE) return 0;
    if (buffer.route == Route::DRAWN) return chunks * COIN_SEED_BYTES;
    return (buffer.field.stride ? count : chunks) * buffer.field.bytes;
  };
  traffic.bytes_to_device += bytes(plan.in[0]) + bytes(plan.in[1]);
  traffic.bytes_from_device += bytes(plan.out[0]) + bytes(plan.out[1]);
  traffic.round_trips += chunks;
}

pqk_status run_plan(Backend& backend, Plan& plan, bool* has_refused) {
  size_t lanes = 0;
  if (const cudaError_t error = reserve_lanes(backend, plan, &lanes)) return status_of(error);
  drive_all(backend, plan, lanes);
  for (size_t i = 0; i < lanes; i++) {
    if (backend.lanes[i].error) return status_of(backend.lanes[i].error);
    *has_refused |= backend.lanes[i].has_refused;
  }
  count_traffic(backend.base.traffic, plan);
  return PQK_OK;
}

pqk_status run_batch(pqk_backend* base, const pqk_batch* batch, bool* has_refused) {
  Backend& backend = *reinterpret_cast<Backend*>(base);
  if (batch->count == 0) return PQK_OK;
  const OnCard on_card(backend.card);
  Plan plan = {};
  pqk_status status = status_of(on_card.error);
  if (status == PQK_OK) status = make_plan(plan, backend, *batch);
  if (status == PQK_OK) status = run_plan(backend, plan, has_refused);
  pqk_wipe(plan.coin_seed, COIN_SEED_BYTES);
  if (status != PQK_OK) {
    for (const pqk_output& out : batch->out)
      (void)wipe_anywhere(out.base, batch->count * out.bytes);
  }
  return status;
}

// ---- Opening and closing ----

void close_backend(pqk_backend* base) {
  Backend* backend = reinterpret_cast<Backend*>(base);
  const OnCard on_card(backend->card);
  for (Lane& lane : backend->lanes) lane.release();
  free(backend);
}

}  // namespace
}  // namespace pqk

using namespace pqk;

pqk_status pqk_cuda_backend_open(pqk_backend** result, const void* argument) {
  const pqk_scheme* scheme = static_cast<const pqk_scheme*>(argument);
  int card = 0;
  if (const pqk_status status = find_card(&card)) return status;
  if (scheme->experimental) {
    return pqk_fail(PQK_ERROR_UNSUPPORTED,
                    "the cuda backend has only the standard schemes; run %s on cpu", scheme->name);
  }
  Backend* backend = static_cast<Backend*>(calloc(1, sizeof *backend));
  if (!backend) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  backend->base.run_batch = run_batch;
  backend->base.close = close_backend;
  backend->card = card;
  backend->block = PQK_CUDA_DEFAULT_BLOCK;
  backend->chunk_items = CHUNK_BYTES / (scheme->public_key_bytes + scheme->ciphertext_bytes);
  *result = &backend->base;
  return PQK_OK;
}

pqk_status pqk_cuda_backend_tune(pqk_backend* base, size_t block_threads, size_t chunk_items) {
  if (!base || base->run_batch != run_batch) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "only the cuda backend has blocks and chunks");
  }
  if (block_threads % WARP != 0 || block_threads > PQK_CUDA_MAX_BLOCK) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "a block is a multiple of %u threads up to %d, got %zu",
                    WARP, PQK_CUDA_MAX_BLOCK, block_threads);
  }
  if (chunk_items > PQK_CUDA_MAX_CHUNK) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "a chunk has at most %d items, got %zu", PQK_CUDA_MAX_CHUNK,
                    chunk_items);
  }
  Backend& backend = *reinterpret_cast<Backend*>(base);
  backend.block = block_threads ? block_threads : size_t{PQK_CUDA_DEFAULT_BLOCK};
  backend.tuned_chunk_items = chunk_items;
  return PQK_OK;
}
