/* The driver on a faulty board. A fault must end in an error with no output and no secret left in
 * DMA memory, and the next call must succeed. */
#include "exchange.h"
#include "fake_fabric.h"
#include "fpga/registers.h"
#include "job_format.h"

/* Five CCA decapsulations then take a transfer to decrypt, one to encrypt and one to hash. */
enum { COUNT = 5, TRANSFER_BYTES = 8 * 1024, REQUEST_BEATS = 1961 + 15, RESPONSE_BEATS = 818 + 15 };

static struct exchange expected;

static void decaps_succeeds(struct rig rig) {
  uint8_t sss[COUNT * 32];
  CHECK(pqk_decaps_batch(rig.kem, COUNT, sss, expected.sks, COUNT, expected.cts, NULL) == PQK_OK);
  CHECK(memcmp(sss, expected.sent, sizeof sss) == 0);
  CHECK(sim_board_nonzero_bytes(rig.board) == 0);
}

static void decaps_fails(struct rig rig, const char* words) {
  uint8_t sss[COUNT * 32];
  pqk_status statuses[COUNT] = {PQK_OK};
  memset(sss, UNWRITTEN, sizeof sss);
  CHECK(pqk_decaps_batch(rig.kem, COUNT, sss, expected.sks, COUNT, expected.cts, statuses) ==
        PQK_ERROR_DEVICE);
  CHECK(error_says(words));
  for (size_t i = 0; i < COUNT; i++) CHECK(statuses[i] == PQK_ERROR_DEVICE);
  CHECK(all_bytes_are(0, sss, sizeof sss));
}

static void fails_then_recovers(struct rig rig, const char* words) {
  decaps_fails(rig, words);
  CHECK(sim_board_nonzero_bytes(rig.board) == 0);
  decaps_succeeds(rig);
}

static void each_fault_is_named(struct rig rig) {
  static const struct {
    enum sim_fault fault;
    const char* words;
  } cases[] = {
      {SIM_STUCK_ENGINE, "the engine stalled"},
      {SIM_LOST_REQUEST_BEAT, "refused a request"},
      {SIM_LOST_RESPONSE_BEAT, "the response has 880 bytes, expected 888"},
      {SIM_EARLY_REQUEST_TLAST, "refused a request"},
      {SIM_EARLY_RESPONSE_TLAST, "without a trailer"},
      {SIM_MISSING_REQUEST_TLAST, "refused a request: it ended late"},
      {SIM_MISSING_RESPONSE_TLAST, "its response had not ended"},
      {SIM_FLIPPED_REQUEST_BIT, "refused a request: it was damaged on its way"},
      {SIM_FLIPPED_RESPONSE_BIT, "the output of job 0 was damaged on its way"},
      {SIM_STALE_REQUEST_LINE, "refused a request: it was damaged on its way"},
      {SIM_STALE_RESPONSE_LINE, "the output of job 0 was damaged on its way"},
      {SIM_SEND_ERROR, "halted while sending: the memory reported an error"},
      {SIM_RECEIVE_ERROR, "halted while receiving: the memory reported an error"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const uint64_t start = sim_board_cycles(rig.board);
    sim_board_inject(rig.board, cases[i].fault, 10);
    fails_then_recovers(rig, cases[i].words);
    CHECK(sim_board_cycles(rig.board) - start < 70000);
  }
  sim_board_inject(rig.board, SIM_MISSING_REQUEST_TLAST, REQUEST_BEATS - 1);
  fails_then_recovers(rig, "cycles; the fake fabric waits for TLAST");
}

static void faults_strike_anywhere(struct rig rig) {
  static const enum sim_fault on_requests[] = {SIM_STUCK_ENGINE, SIM_LOST_REQUEST_BEAT,
                                               SIM_MISSING_REQUEST_TLAST, SIM_SEND_ERROR};
  static const enum sim_fault on_responses[] = {SIM_LOST_RESPONSE_BEAT, SIM_MISSING_RESPONSE_TLAST,
                                                SIM_RECEIVE_ERROR};
  uint64_t seed = 1;
  for (size_t i = 0; i < 100; i++) {
    sim_board_stall(rig.board, next_random(&seed) % 50, i);
    /* The first rounds strike at the very last beat. */
    const uint32_t from_end = i < COUNT_OF(on_requests) ? 0 : next_random(&seed);
    sim_board_inject(rig.board, on_requests[i % COUNT_OF(on_requests)],
                     REQUEST_BEATS - 1 - (from_end % REQUEST_BEATS));
    fails_then_recovers(rig, "");
    sim_board_inject(rig.board, on_responses[i % COUNT_OF(on_responses)],
                     RESPONSE_BEATS - 1 - (from_end % RESPONSE_BEATS));
    fails_then_recovers(rig, "");
  }
}

static void every_bit_of_a_receipt_and_a_trailer_counts(struct rig rig) {
  const size_t first_receipt_from_end = 1 + (4 * 22);
  for (unsigned bit = 0; bit < 64; bit++) {
    fake_quirks = (struct fake_quirks){.flipped_bits = (uint64_t)1 << bit};
    decaps_fails(rig, bit >= PQK_STATUS_AT && bit < PQK_TRAILER_FAMILY_AT ? "refused" : "trailer");
    fake_quirks.flipped_bits = (uint64_t)1 << bit;
    fake_quirks.flipped_beat_from_end = bit % 2 ? 1 : first_receipt_from_end;
    decaps_fails(rig, bit % 2 ? "the receipt of job 4" : "the receipt of job 0");
  }
  fake_quirks.extra_beats = 1;
  fails_then_recovers(rig, "the response was too long");
}

static void a_failed_allocation_leaks_nothing(void) {
  for (uint64_t after = 0; after < 4; after++) {
    struct rig rig = {.board = sim_board_open(&fake_fabric, NULL)};
    sim_board_inject(rig.board, SIM_FAILED_ALLOCATION, after);
    const pqk_device* device = sim_board_device(rig.board, TRANSFER_BYTES);
    CHECK(pqk_open_device(&rig.kem, expected.scheme, device) == PQK_ERROR_DEVICE && !rig.kem);
    CHECK(error_says("could not allocate") && sim_board_allocated_bytes(rig.board) == 0);
    CHECK(pqk_open_device(&rig.kem, expected.scheme, device) == PQK_OK);
    decaps_succeeds(rig);
    rig_close(rig);
  }
}

/* ---- A board whose table of operations is worse than the simulator's ---- */

static pqk_device healthy;
static bool reset_hangs, sync_fails;
static uint64_t time_away;

static uint32_t unreliable_read32(void* context, uint64_t address) {
  const bool hangs = reset_hangs && address == healthy.dma_base + PQK_DMA_CONTROL;
  return healthy.read32(context, address) | (hangs ? PQK_DMA_RESET : 0);
}

static int unreliable_sync(void* context, const pqk_dma_buffer* buffer, size_t bytes,
                           pqk_direction direction) {
  return sync_fails ? -1 : healthy.sync(context, buffer, bytes, direction);
}

/* As if the thread were descheduled, and the hardware ran on, whenever it looks at the clock. */
static uint64_t distracted_now(void* context) {
  const uint64_t start = healthy.now(context);
  while (healthy.now(context) - start < time_away) healthy.read32(context, healthy.reset_base);
  return healthy.now(context);
}

static void a_board_without_the_simulators_comforts(void) {
  struct rig rig = {.board = sim_board_open(&fake_fabric, NULL)};
  pqk_device device = healthy = *sim_board_device(rig.board, TRANSFER_BYTES);
  device.read32 = unreliable_read32;
  device.sync = unreliable_sync;
  device.now = distracted_now;
  device.last_beat = NULL;
  device.diagnose = NULL;
  CHECK(pqk_open_device(&rig.kem, expected.scheme, &device) == PQK_OK);

  sim_board_inject(rig.board, SIM_STUCK_ENGINE, 10);
  fails_then_recovers(rig, "the engine stalled");

  reset_hangs = true;
  sim_board_inject(rig.board, SIM_SEND_ERROR, 10);
  decaps_fails(rig, "does not come out of reset");
  CHECK(sim_board_nonzero_bytes(rig.board) == 0);
  decaps_fails(rig, "does not come out of reset");
  reset_hangs = false;
  decaps_succeeds(rig);

  sync_fails = true;
  decaps_fails(rig, "cache");
  sync_fails = false;
  decaps_succeeds(rig);

  time_away = 400000;
  decaps_succeeds(rig);
  rig_close(rig);
}

int main(void) {
  expected = exchange_in_software(pqk_scheme_find("NewHope512-CCA"), COUNT);
  const struct rig rig = rig_open(expected.scheme, TRANSFER_BYTES);
  const pqk_traffic before = pqk_traffic_so_far(rig.kem);
  decaps_succeeds(rig);
  const pqk_traffic after = pqk_traffic_so_far(rig.kem);
  CHECK((after.bytes_to_device - before.bytes_to_device) / 8 == REQUEST_BEATS);
  CHECK((after.bytes_from_device - before.bytes_from_device) / 8 == RESPONSE_BEATS);

  each_fault_is_named(rig);
  faults_strike_anywhere(rig);
  every_bit_of_a_receipt_and_a_trailer_counts(rig);
  rig_close(rig);
  a_failed_allocation_leaks_nothing();
  a_board_without_the_simulators_comforts();
  exchange_free(&expected);
}
