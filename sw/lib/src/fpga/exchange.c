/* Keeps the engine busy. A run is cut into transfers, and a transfer's request into pieces. While
 * one piece is sent the next is packed, and while one transfer runs the last is unpacked. On a
 * coherent link, each job is unpacked as soon as its receipt is there. */
#include "fpga/exchange.h"

#include <stdatomic.h>

#include "common/bytes.h"
#include "common/error.h"
#include "fpga/packet.h"

enum {
  CYCLES_PER_BEAT_LIMIT = 64, /* for deadlines, on a memory bus that others use too */
  FIRST_PIECE_JOBS = 2, /* each later piece has twice as many, so that the engine starts soon */
  PIECE_BYTES = 32 * 1024,
  /* Without coherence only a finished transfer can be unpacked, so a long run has several. */
  SYNCED_RESPONSE_BYTES = 32 * 1024,
  SYNCED_TRANSFERS = 8
};

struct flight {
  struct pqk_transfer transfer;
  struct pqk_buffer* response;
  size_t sent, collected; /* jobs */
  size_t received_bytes;
  bool trails; /* it is unpacked as it arrives */
};

struct run {
  struct pqk_way* way;
  struct pqk_transfer blank;
  size_t transfer_jobs, piece_jobs; /* at most */
  unsigned pieces;                  /* so far */
  bool is_sent;                     /* the sending channel is known to be idle */
  struct flight* running;           /* or NULL */
};

static size_t at_least_one(size_t count) { return count ? count : 1; }

/* False if a job does not fit the buffers. */
static bool plan(struct run* run, const struct pqk_jobs* jobs, int version) {
  const struct pqk_transfer* blank = &run->blank;
  const size_t bytes = run->way->dma.device.transfer_bytes;
  run->blank = pqk_transfer_of(jobs, version);
  run->transfer_jobs = run->piece_jobs = 1;
  if (jobs->count > 1) {
    run->transfer_jobs = pqk_response_capacity(blank, bytes);
    run->piece_jobs = pqk_piece_capacity(blank, bytes);
    if (!run->way->link.is_coherent) {
      const size_t share = jobs->count / SYNCED_TRANSFERS;
      const size_t small = at_least_one(pqk_response_capacity(blank, SYNCED_RESPONSE_BYTES));
      run->transfer_jobs = pqk_min(run->transfer_jobs, share > small ? share : small);
    }
    if (version == PQK_FIRST_JOB_VERSION) {
      run->transfer_jobs = pqk_min(run->transfer_jobs, run->piece_jobs);
    } else {
      run->piece_jobs =
          pqk_min(run->piece_jobs, at_least_one(pqk_piece_capacity(blank, PIECE_BYTES)));
    }
  }
  /* One job needs no division, which a Cortex-A9 does in software. */
  return blank->job_bytes + (2 * (size_t)PQK_BEAT_BYTES) <= bytes &&
         blank->result_bytes + PQK_BEAT_BYTES <= bytes;
}

static pqk_status sync_unless_coherent(const struct pqk_way* way, const struct pqk_buffer* buffer,
                                       size_t bytes, pqk_direction direction) {
  return way->link.is_coherent ? PQK_OK
                               : pqk_buffer_sync(buffer, &way->dma.device, bytes, direction);
}

/* Of a pair of buffers that the DMA is done with. */
static pqk_status wipe_pair(struct pqk_way* way, size_t first) {
  pqk_status status = PQK_OK;
  for (struct pqk_buffer* buffer = way->buffers + first; buffer < way->buffers + first + 2;
       buffer++) {
    pqk_buffer_wipe(buffer, buffer->used_bytes);
    if (status == PQK_OK && !way->link.is_coherent)
      status = pqk_buffer_flush(buffer, &way->dma.device);
  }
  return status;
}

/* ---- Receiving ---- */

/* A job that is not whole may only be late in part. The end of the transfer will tell. */
static bool collect_one(void* context) {
  struct flight* flight = context;
  const struct pqk_transfer* transfer = &flight->transfer;
  const uint8_t* response = flight->response->memory.data;
  if (!flight->trails || flight->collected == flight->sent) return false;
  if (!pqk_has_receipt(transfer, response, flight->collected)) return false;
  atomic_thread_fence(memory_order_acquire);
  flight->trails = pqk_is_whole(transfer, response, flight->collected);
  if (!flight->trails) return false;
  atomic_thread_fence(memory_order_acquire);
  pqk_response_read(transfer, response, flight->collected++, 1);
  pqk_buffer_wipe(flight->response, flight->collected * transfer->result_bytes);
  return true;
}

static pqk_status wait_for(struct run* run, enum pqk_dma_channel channel, bool* is_idle) {
  const struct pqk_transfer* transfer = &run->running->transfer;
  const uint64_t job_limit = transfer->jobs->cycle_limit;
  const uint64_t beats = (transfer->job_bytes + transfer->result_bytes) / PQK_BEAT_BYTES;
  const struct pqk_wait wait = {
      .total = (transfer->count + 1) * (job_limit + (beats * CYCLES_PER_BEAT_LIMIT)),
      .quiet = job_limit,
      .work = collect_one,
      .context = run->running,
  };
  return pqk_dma_wait(&run->way->dma, channel, &wait, is_idle);
}

static pqk_status finish(struct run* run) {
  struct flight* flight = run->running;
  bool is_idle = false;
  const pqk_status status = wait_for(run, PQK_DMA_RECEIVE, &is_idle);
  if (status != PQK_OK) return status;
  flight->received_bytes = pqk_dma_received_bytes(&run->way->dma);
  if (flight->received_bytes > pqk_response_bytes(&flight->transfer)) {
    return pqk_fail(PQK_ERROR_DEVICE, "the DMA claims more bytes than it was given room for");
  }
  run->way->traffic.bytes_from_device += flight->received_bytes;
  run->way->traffic.round_trips++;
  return PQK_OK;
}

static pqk_status unpack(const struct run* run, const struct flight* flight) {
  const struct pqk_transfer* transfer = &flight->transfer;
  const uint8_t* response = flight->response->memory.data;
  const size_t bytes = flight->received_bytes, next = flight->collected;
  pqk_status status = sync_unless_coherent(run->way, flight->response, bytes, PQK_FROM_DEVICE);
  if (status == PQK_OK) status = pqk_response_check(transfer, response, bytes, next);
  if (status == PQK_OK) pqk_response_read(transfer, response, next, transfer->count - next);
  return status;
}

/* ---- Sending ---- */

/* If the response ends first, it says what went wrong. */
static pqk_status wait_until_sent(struct run* run) {
  pqk_status status = wait_for(run, PQK_DMA_SEND, &run->is_sent);
  /* This thread may have been descheduled between reading the two channels. */
  if (status == PQK_OK && !run->is_sent) status = wait_for(run, PQK_DMA_SEND, &run->is_sent);
  if (status != PQK_OK || run->is_sent) return status;
  status = finish(run);
  if (status == PQK_OK) status = unpack(run, run->running);
  if (status != PQK_OK) return status;
  return pqk_fail(PQK_ERROR_DEVICE, "the response ended before its request");
}

/* The first piece of a transfer waits for the end of the transfer before, and then unpacks that. */
static pqk_status send_piece(struct run* run, struct flight* flight, size_t count) {
  struct pqk_way* way = run->way;
  const struct pqk_transfer* transfer = &flight->transfer;
  const struct pqk_jobs* jobs = transfer->jobs;
  const size_t index = flight->sent;
  struct flight* earlier = run->running != flight ? run->running : NULL;

  struct pqk_buffer* request = &way->buffers[PQK_REQUESTS + (run->pieces++ % 2)];
  const size_t bytes = pqk_piece_write(transfer, index, count, request->memory.data);
  pqk_buffer_use(request, bytes);
  pqk_status status = sync_unless_coherent(way, request, bytes, PQK_TO_DEVICE);
  if (status == PQK_OK && run->running) status = wait_until_sent(run);
  if (status == PQK_OK && earlier) status = finish(run);
  if (status != PQK_OK) return status;

  if (index == 0) {
    pqk_buffer_use(flight->response, pqk_response_bytes(transfer));
    pqk_dma_arm(&way->dma, PQK_DMA_RECEIVE, flight->response->memory.address,
                pqk_response_bytes(transfer));
  }
  pqk_dma_arm(&way->dma, PQK_DMA_SEND, request->memory.address, bytes);
  way->traffic.bytes_to_device += bytes;
  flight->sent += count;
  run->running = flight;

  if (jobs->meanwhile) jobs->meanwhile(jobs->context, transfer->first + index, count);
  if (!earlier) return PQK_OK;
  status = unpack(run, earlier);
  /* A wipe that needs a flush is cheaper once, at the end. */
  if (way->link.is_coherent) pqk_buffer_wipe(earlier->response, earlier->response->used_bytes);
  return status;
}

/* Leaves the last transfer to be unpacked. */
static pqk_status send_all(struct run* run, struct flight flights[2]) {
  struct pqk_way* way = run->way;
  const size_t total = run->blank.jobs->count;
  size_t piece = run->blank.version == PQK_FIRST_JOB_VERSION ? run->piece_jobs : FIRST_PIECE_JOBS;
  pqk_status status = PQK_OK;
  for (size_t first = 0, number = 0; status == PQK_OK && (first < total || number == 0); number++) {
    struct flight* flight = &flights[number % 2];
    *flight = (struct flight){
        .transfer = run->blank,
        .response = &way->buffers[PQK_RESPONSES + (number % 2)],
        .trails = way->link.is_coherent && run->blank.version != PQK_FIRST_JOB_VERSION,
    };
    const size_t count = pqk_min(total - first, run->transfer_jobs);
    flight->transfer.first = first;
    flight->transfer.count = count;
    flight->transfer.sequence = ++way->sequence;
    first += count;
    do {
      piece = pqk_min(piece, run->piece_jobs);
      status = send_piece(run, flight, pqk_min(piece, count - flight->sent));
      piece *= 2;
    } while (status == PQK_OK && flight->sent < count);
  }
  if (status == PQK_OK && way->after_sending) way->after_sending(way->context);
  if (status == PQK_OK) status = wait_until_sent(run);
  if (status == PQK_OK) status = wipe_pair(way, PQK_REQUESTS);
  return status == PQK_OK ? finish(run) : status;
}

pqk_status pqk_exchange(struct pqk_way* way, const struct pqk_jobs* jobs) {
  struct run run = {.way = way};
  struct flight flights[2];
  /* Buffers that are just large enough for version 1 still serve. */
  if (!plan(&run, jobs, way->link.job_version) && !plan(&run, jobs, PQK_FIRST_JOB_VERSION)) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "transfers of %zu bytes are too small for one job",
                    way->dma.device.transfer_bytes);
  }
  pqk_status status = send_all(&run, flights);
  if (status == PQK_OK) status = unpack(&run, run.running);
  return status == PQK_OK ? wipe_pair(way, PQK_RESPONSES) : status;
}

pqk_status pqk_greet(struct pqk_way* way, int* answer) {
  static const struct pqk_jobs question = {
      .kind = PQK_KIND_HASH, .family = PQK_FAMILY_KERNELS, .cycle_limit = 100000};
  struct run run = {.way = way};
  struct flight flights[2];
  if (!plan(&run, &question, way->link.job_version)) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "the transfers are too small for one job");
  }
  pqk_status status = send_all(&run, flights);
  const struct flight* flight = flights;
  if (status == PQK_OK) {
    status = sync_unless_coherent(way, flight->response, flight->received_bytes, PQK_FROM_DEVICE);
  }
  if (status != PQK_OK) return status;
  *answer = pqk_answer_of(&flight->transfer, flight->response->memory.data, flight->received_bytes);
  return wipe_pair(way, PQK_RESPONSES);
}
