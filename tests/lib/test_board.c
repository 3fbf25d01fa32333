/* The simulated board behaves as PG021 says, and punishes what a real one would. Addresses and bits
 * are written out here, so that a slip in registers.h cannot hide behind its use on both sides. */
#include "board.h"
#include "check.h"

enum { SEND = 0x00, RECEIVE = 0x30 };
enum { CONTROL = 0x00, STATUS = 0x04, ADDRESS = 0x18, LENGTH = 0x28 };
enum { RUN = 1, RESET = 4 };
enum { HALTED = 1, IDLE = 2, INTERNAL = 0x10, DECODE = 0x40, COMPLETED = 0x1000, FAILED = 0x4000 };
enum { BYTES = 800 };

/* ---- A fabric that is a wire ---- */

static void wire_tick(void* fabric, struct fabric_pins* pins) {
  (void)fabric;
  pins->out_data = pins->in_data;
  pins->out_valid = pins->in_valid;
  pins->out_last = pins->in_last;
  pins->in_ready = pins->out_ready;
}

static void* wire_open(const char* waveform) {
  static int instance;
  (void)waveform;
  return &instance;
}

static void do_nothing(void* fabric) { (void)fabric; }

static const struct fabric_ops wire = {.counts_cycles = 1,
                                       .open = wire_open,
                                       .close = do_nothing,
                                       .reset = do_nothing,
                                       .tick = wire_tick};

/* ---- The board under test ---- */

static struct sim_board* board;
static const pqk_device* device;
static pqk_dma_buffer source, sink;

static uint32_t get(uint32_t offset) { return device->read32(board, device->dma_base + offset); }

static void set(uint32_t offset, uint32_t value) {
  device->write32(board, device->dma_base + offset, value);
}

static void arm(uint32_t channel, uint64_t address, uint32_t bytes) {
  set(channel + CONTROL, RUN);
  set(channel + ADDRESS, (uint32_t)address);
  set(channel + LENGTH, bytes);
}

static uint32_t settled_status(uint32_t channel) {
  for (unsigned i = 0; i < 200; i++) get(channel + STATUS);
  return get(channel + STATUS);
}

static void with_new_board(void (*test)(void)) {
  board = sim_board_open(&wire, NULL);
  CHECK(board);
  device = sim_board_device(board, 0);
  CHECK(device->allocate(board, &source, BYTES) == 0 && device->allocate(board, &sink, BYTES) == 0);
  memset(source.data, 1, BYTES);
  test();
  sim_board_close(board);
}

static void a_halted_channel_ignores_its_length(void) {
  CHECK(get(SEND + CONTROL) == 0x10002 && get(SEND + STATUS) == HALTED);
  CHECK(sim_board_cycles(board) == 30);
  set(SEND + LENGTH, 8);
  set(SEND + CONTROL, RUN);
  CHECK(settled_status(SEND) == 0);
}

static void bytes_cross_the_cache_only_in_a_sync(void) {
  CHECK(device->sync(board, &source, BYTES / 2, PQK_TO_DEVICE) == 0);
  arm(RECEIVE, sink.address, BYTES);
  arm(SEND, source.address, BYTES);
  CHECK(settled_status(RECEIVE) == (IDLE | COMPLETED));
  CHECK(sink.data[0] != 1);
  CHECK(device->sync(board, &sink, BYTES, PQK_FROM_DEVICE) == 0);
  CHECK(all_bytes_are(1, sink.data, BYTES / 2) && sink.data[BYTES / 2] != 1);
  set(RECEIVE + STATUS, COMPLETED);
  CHECK(get(RECEIVE + STATUS) == IDLE);
}

static void a_wipe_without_a_flush_shows(void) {
  memset(source.data, 0, BYTES);
  memset(sink.data, 0, BYTES);
  CHECK(device->sync(board, &sink, BYTES, PQK_TO_DEVICE) == 0);
  CHECK(sim_board_nonzero_bytes(board) == BYTES);
}

static uint64_t cycles_to_send_100_beats(void) {
  arm(RECEIVE, sink.address, BYTES);
  arm(SEND, source.address, BYTES);
  const uint64_t start = sim_board_cycles(board);
  CHECK(settled_status(RECEIVE) & IDLE);
  return device->last_beat(board) - start;
}

static void beats_take_a_cycle_each_unless_stalled(void) {
  CHECK(cycles_to_send_100_beats() == 40 + 100);
  sim_board_stall(board, 50, 7);
  const uint64_t stalled = cycles_to_send_100_beats();
  sim_board_stall(board, 50, 7);
  CHECK(stalled > 40 + 200 && cycles_to_send_100_beats() == stalled);
}

static void a_short_packet_is_no_error(void) {
  arm(RECEIVE, sink.address, BYTES);
  arm(SEND, source.address, 16);
  CHECK(settled_status(RECEIVE) == (IDLE | COMPLETED) && get(RECEIVE + LENGTH) == 16);
}

static void a_long_packet_halts_until_a_reset(void) {
  arm(RECEIVE, sink.address, 16);
  arm(SEND, source.address, BYTES);
  CHECK(settled_status(RECEIVE) == (HALTED | INTERNAL | FAILED));
  set(RECEIVE + CONTROL, RUN);
  CHECK(get(RECEIVE + STATUS) & HALTED);
  set(SEND + CONTROL, RESET);
  CHECK(get(RECEIVE + CONTROL) & RESET);
  CHECK(settled_status(RECEIVE) == HALTED && get(RECEIVE + CONTROL) == 0x10002);
}

static void a_wrong_address_halts_the_channel(void) {
  arm(SEND, source.address + 8, BYTES);
  CHECK(get(SEND + STATUS) == (HALTED | DECODE | FAILED));
  arm(RECEIVE, sink.address + 4, 8);
  CHECK(get(RECEIVE + STATUS) == (HALTED | INTERNAL | FAILED));
}

static void beats_are_lost_if_receive_is_armed_late(void) {
  arm(SEND, source.address, BYTES);
  CHECK(settled_status(SEND) == 0);
  arm(RECEIVE, sink.address, BYTES);
  CHECK((settled_status(RECEIVE) & IDLE) && get(RECEIVE + LENGTH) == BYTES - (4 * 8));
}

int main(void) {
  with_new_board(a_halted_channel_ignores_its_length);
  with_new_board(bytes_cross_the_cache_only_in_a_sync);
  with_new_board(a_wipe_without_a_flush_shows);
  with_new_board(beats_take_a_cycle_each_unless_stalled);
  with_new_board(a_short_packet_is_no_error);
  with_new_board(a_long_packet_halts_until_a_reset);
  with_new_board(a_wrong_address_halts_the_channel);
  with_new_board(beats_are_lost_if_receive_is_armed_late);
}
