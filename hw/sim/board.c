#include "board.h"

#include <stdlib.h>

#include "axi_dma.h"
#include "common/bytes.h"
#include "fpga/registers.h"
#include "ps7.h"

enum {
  DMA_BASE = 0x40400000,
  DMA_SPAN = 0x10000,
  GPIO_BASE = 0x41200000,
  REGISTER_CYCLES = 15,
  FIRST_BEAT_CYCLES = 40,
  PERMILLE = 1000,
  BEAT_BYTES = 8,
  LINE_BYTES = 32,
  ANSWER_CYCLE_LIMIT = 1000, /* for a circuit's answer to a register access */
  SWALLOWED_BEATS = 4,       /* that the receive channel takes, and loses, before it is armed */
  MAX_STALL_PERCENT = 90
};

struct sim_board {
  const struct fabric_ops* fabric_ops; /* NULL around a circuit, which has `ps7` instead */
  void* fabric;
  struct sim_dram dram;
  struct sim_dma dma;
  struct sim_ps7 ps7;
  pqk_device device;

  struct sim_pace pace;
  uint64_t cycles, last_beat;
  uint32_t gpio;
  uint64_t held_since; /* while the GPIO holds the engine in reset */
  bool engine_stuck;
  bool offering;      /* a request beat is on offer, and AXI forbids taking it back */
  unsigned swallowed; /* since the receive channel was last armed or reset */

  unsigned stall_percent;
  uint64_t random_state;
  enum sim_fault fault;
  uint64_t fault_countdown;
};

/* ---- Stalls and faults ---- */

/* Knuth's 64-bit linear congruential generator, of which the high bits are good. */
static uint64_t random_below(struct sim_board* board, uint64_t limit) {
  board->random_state = (board->random_state * 6364136223846793005U) + 1442695040888963407U;
  return (board->random_state >> 33) % limit;
}

static bool stalls(struct sim_board* board) {
  return board->stall_percent != 0 && random_below(board, 100) < board->stall_percent;
}

static bool has_slot(const struct sim_board* board, unsigned permille) {
  return board->cycles * permille % PERMILLE < permille;
}

static bool is_due(const struct sim_board* board, enum sim_fault fault) {
  return board->fault == fault && board->fault_countdown == 0;
}

/* Whether that fault is due, in which case it is now spent. */
static bool strikes(struct sim_board* board, enum sim_fault fault) {
  if (!is_due(board, fault)) return false;
  board->fault = SIM_NO_FAULT;
  return true;
}

enum event { REQUEST_BEAT, RESPONSE_BEAT, ALLOCATION };

static enum event event_of(enum sim_fault fault) {
  switch (fault) {
    case SIM_LOST_RESPONSE_BEAT:
    case SIM_EARLY_RESPONSE_TLAST:
    case SIM_MISSING_RESPONSE_TLAST:
    case SIM_RECEIVE_ERROR:
    case SIM_FLIPPED_RESPONSE_BIT:
    case SIM_SWAPPED_RESPONSE_BEATS:
    case SIM_STALE_RESPONSE_LINE:
      return RESPONSE_BEAT;
    case SIM_FAILED_ALLOCATION:
      return ALLOCATION;
    default:
      return REQUEST_BEAT;
  }
}

static void count_down(struct sim_board* board, enum event event) {
  if (board->fault_countdown > 0 && event_of(board->fault) == event) board->fault_countdown--;
}

/* ---- Damage to the data, which is done to the DMA's view of memory ---- */

static void swap_beats(uint8_t* a, uint8_t* b) {
  const uint64_t first = pqk_load64(a);
  pqk_store64(a, pqk_load64(b));
  pqk_store64(b, first);
}

static void flip_bit(struct sim_board* board, uint8_t* beat) {
  pqk_store64(beat, pqk_load64(beat) ^ ((uint64_t)1 << random_below(board, 64)));
}

/* Before the beat at the channel's place is read. A stale line waits for the start of one. */
static void damage_request(struct sim_board* board, const struct sim_channel* send) {
  uint8_t* beat = send->memory + send->moved_bytes;
  const size_t left = send->length - send->moved_bytes;
  if (strikes(board, SIM_FLIPPED_REQUEST_BIT)) flip_bit(board, beat);
  if (strikes(board, SIM_SWAPPED_REQUEST_BEATS)) {
    swap_beats(beat, beat + (BEAT_BYTES * random_below(board, left / BEAT_BYTES)));
  }
  const bool starts_line = send->moved_bytes % LINE_BYTES == 0 || left == BEAT_BYTES;
  if (starts_line && strikes(board, SIM_STALE_REQUEST_LINE))
    memset(beat, 0, pqk_min(left, LINE_BYTES));
}

/* After a beat has been written. A stale line waits for the end of one. */
static void damage_response(struct sim_board* board, uint8_t* start, size_t at, bool is_last) {
  if (strikes(board, SIM_FLIPPED_RESPONSE_BIT)) flip_bit(board, start + at);
  if (strikes(board, SIM_SWAPPED_RESPONSE_BEATS)) {
    swap_beats(start + at, start + (BEAT_BYTES * random_below(board, (at / BEAT_BYTES) + 1)));
  }
  const size_t in_line = (at % LINE_BYTES) + BEAT_BYTES;
  if ((in_line == LINE_BYTES || is_last) && strikes(board, SIM_STALE_RESPONSE_LINE)) {
    memset(start + at + BEAT_BYTES - in_line, 0, in_line);
  }
}

/* ---- One clock cycle ---- */

static void offer_request(struct sim_board* board, struct fabric_pins* pins) {
  struct sim_channel* send = &board->dma.send;
  if (sim_channel_ready(send)) {
    if (!board->offering) damage_request(board, send);
    if (strikes(board, SIM_STUCK_ENGINE)) board->engine_stuck = true;
    if (strikes(board, SIM_LOST_REQUEST_BEAT)) sim_channel_pop(send);
    if (strikes(board, SIM_SEND_ERROR)) sim_channel_fail(send, PQK_DMA_SLAVE_ERROR);
    if (strikes(board, SIM_REPROGRAMMED)) {
      sim_dma_init(&board->dma, &board->dram);
      board->fabric_ops->reset(board->fabric);
    }
  }
  const bool may_offer = board->offering || has_slot(board, board->pace.send_permille);
  board->offering = sim_channel_ready(send) && may_offer && (board->offering || !stalls(board));
  if (!board->offering) return;
  const struct sim_beat beat = sim_channel_peek(send);
  pins->in_valid = 1;
  pins->in_data = beat.data;
  pins->in_last = (beat.last && !is_due(board, SIM_MISSING_REQUEST_TLAST)) ||
                  is_due(board, SIM_EARLY_REQUEST_TLAST);
}

static void request_taken(struct sim_board* board) {
  if (sim_channel_peek(&board->dma.send).last) strikes(board, SIM_MISSING_REQUEST_TLAST);
  strikes(board, SIM_EARLY_REQUEST_TLAST);
  count_down(board, REQUEST_BEAT);
  sim_channel_pop(&board->dma.send);
  board->offering = false;
  board->last_beat = board->cycles;
}

static bool accepts_response(struct sim_board* board) {
  if (!board->dma.receive.memory) return board->swallowed < SWALLOWED_BEATS;
  return sim_channel_ready(&board->dma.receive) && has_slot(board, board->pace.receive_permille) &&
         !stalls(board);
}

static void response_given(struct sim_board* board, struct sim_beat beat) {
  struct sim_channel* receive = &board->dma.receive;
  board->last_beat = board->cycles;
  if (!receive->memory) {
    board->swallowed++;
    return;
  }
  if (strikes(board, SIM_EARLY_RESPONSE_TLAST)) beat.last = true;
  if (beat.last && strikes(board, SIM_MISSING_RESPONSE_TLAST)) beat.last = false;
  if (strikes(board, SIM_RECEIVE_ERROR)) {
    sim_channel_fail(receive, PQK_DMA_SLAVE_ERROR);
  } else if (!strikes(board, SIM_LOST_RESPONSE_BEAT)) {
    uint8_t* start = receive->memory;
    const size_t at = receive->moved_bytes;
    sim_channel_push(receive, beat);
    if (receive->moved_bytes > at) damage_response(board, start, at, beat.last);
  }
  count_down(board, RESPONSE_BEAT);
}

static void tick(struct sim_board* board) {
  struct fabric_pins pins = {0};
  offer_request(board, &pins);
  pins.out_ready = accepts_response(board);
  if (!board->engine_stuck && !(board->gpio & PQK_GPIO_ENGINE_RESET)) {
    board->fabric_ops->tick(board->fabric, &pins);
  }
  board->cycles++;
  if (pins.in_valid && pins.in_ready) request_taken(board);
  if (pins.out_valid && pins.out_ready) {
    response_given(board, (struct sim_beat){pins.out_data, pins.out_last});
  }
  sim_dma_tick(&board->dma);
}

void sim_board_idle(struct sim_board* board, uint64_t cycles) {
  for (uint64_t i = 0; i < cycles; i++) tick(board);
}

/* ---- The table of operations. Time passes only in register accesses. ---- */

static uint32_t read32(void* context, uint64_t address) {
  struct sim_board* board = context;
  sim_board_idle(board, board->pace.register_cycles);
  if (address - DMA_BASE < DMA_SPAN) {
    return sim_dma_read(&board->dma, (uint32_t)(address - DMA_BASE));
  }
  return address == GPIO_BASE + PQK_GPIO_DATA ? board->gpio : 0;
}

/* The Verilog gets the cycles of a reset all at once, at its end. */
static void set_reset(struct sim_board* board, uint32_t value) {
  const bool was_held = board->gpio & PQK_GPIO_ENGINE_RESET;
  board->gpio = value;
  if (value & PQK_GPIO_ENGINE_RESET) {
    board->fabric_ops->reset(board->fabric);
    board->engine_stuck = false;
    if (!was_held) board->held_since = board->cycles;
  } else if (was_held && board->fabric_ops->hold_reset) {
    board->fabric_ops->hold_reset(board->fabric, board->cycles - board->held_since);
  }
}

static void write32(void* context, uint64_t address, uint32_t value) {
  struct sim_board* board = context;
  sim_board_idle(board, board->pace.register_cycles);
  if (address - DMA_BASE < DMA_SPAN) {
    sim_dma_write(&board->dma, (uint32_t)(address - DMA_BASE), value);
    if (board->dma.receive.memory || board->dma.reset_cycles) board->swallowed = 0;
  } else if (address == GPIO_BASE + PQK_GPIO_DATA) {
    set_reset(board, value);
  }
}

/* Around a circuit, an access lasts until it is answered, and at least as long as any other. */
static void await_answer(struct sim_board* board) {
  struct sim_ps7* ps7 = &board->ps7;
  if (board->fault == SIM_SEND_ERROR || board->fault == SIM_RECEIVE_ERROR) {
    struct sim_acp_way* way = board->fault == SIM_SEND_ERROR ? &ps7->acp.reads : &ps7->acp.writes;
    way->error_countdown = board->fault_countdown + 1;
    board->fault = SIM_NO_FAULT;
  }
  for (unsigned spent = 0; spent < REGISTER_CYCLES || sim_ps7_is_busy(ps7); spent++) {
    if (spent == ANSWER_CYCLE_LIMIT) {
      ps7->broken_rule = "a register access got no answer, which would stop the processor";
    }
    unsigned stalled = 0;
    for (unsigned i = 0; i < SIM_PS7_CHANNELS; i++) stalled |= (unsigned)stalls(board) << i;
    sim_ps7_tick(ps7, board->cycles++, stalled);
  }
  board->last_beat = ps7->acp.last_beat;
}

static uint32_t read32_of_circuit(void* context, uint64_t address) {
  struct sim_board* board = context;
  sim_ps7_read(&board->ps7, address);
  await_answer(board);
  return board->ps7.broken_rule ? UINT32_MAX : board->ps7.read_value;
}

static void write32_of_circuit(void* context, uint64_t address, uint32_t value) {
  struct sim_board* board = context;
  sim_ps7_write(&board->ps7, address, value);
  await_answer(board);
}

static int allocate(void* context, pqk_dma_buffer* buffer, size_t bytes) {
  struct sim_board* board = context;
  if (strikes(board, SIM_FAILED_ALLOCATION)) return -1;
  count_down(board, ALLOCATION);
  return sim_dram_allocate(&board->dram, buffer, bytes) ? 0 : -1;
}

static void release(void* context, pqk_dma_buffer* buffer) {
  (void)context;
  sim_dram_release(buffer->handle);
}

static int sync_cache(void* context, const pqk_dma_buffer* buffer, size_t bytes,
                      pqk_direction direction) {
  (void)context;
  return sim_dram_sync(buffer->handle, bytes, direction) ? 0 : -1;
}

static uint64_t now(void* context) { return sim_board_cycles(context); }

static uint64_t last_beat(void* context) { return ((struct sim_board*)context)->last_beat; }

static const char* diagnose(void* context) {
  const struct sim_board* board = context;
  return board->fabric_ops ? board->fabric_ops->diagnose(board->fabric) : "";
}

/* ---- The board ---- */

struct sim_board* sim_board_open(const struct fabric_ops* fabric, const char* waveform) {
  struct sim_board* board = calloc(1, sizeof *board);
  if (!board) return NULL;
  board->fabric_ops = fabric;
  board->fabric = fabric->open(waveform);
  if (!board->fabric) {
    free(board);
    return NULL;
  }
  sim_board_set_pace(board,
                     &(struct sim_pace){REGISTER_CYCLES, FIRST_BEAT_CYCLES, PERMILLE, PERMILLE});
  sim_dma_init(&board->dma, &board->dram);
  return board;
}

struct sim_board* sim_board_open_circuit(const struct circuit_ops* circuit, const char* path) {
  struct sim_board* board = calloc(1, sizeof *board);
  if (board && sim_ps7_open(&board->ps7, &board->dram, circuit, path)) return board;
  free(board);
  return NULL;
}

const char* sim_board_broken_rule(const struct sim_board* board) { return board->ps7.broken_rule; }

void sim_board_close(struct sim_board* board) {
  if (!board) return;
  if (board->fabric_ops) {
    board->fabric_ops->close(board->fabric);
  } else {
    sim_ps7_close(&board->ps7);
  }
  for (size_t i = 0; i < SIM_DRAM_REGIONS; i++) sim_dram_release(&board->dram.regions[i]);
  free(board);
}

const pqk_device* sim_board_device(struct sim_board* board, size_t transfer_bytes) {
  board->device = (pqk_device){
      .version = PQK_DEVICE_VERSION,
      .context = board,
      .dma_base = DMA_BASE,
      .reset_base = GPIO_BASE,
      .transfer_bytes = transfer_bytes,
      .read32 = board->fabric_ops ? read32 : read32_of_circuit,
      .write32 = board->fabric_ops ? write32 : write32_of_circuit,
      .allocate = allocate,
      .release = release,
      .sync = sync_cache,
      .now = now,
      .last_beat = last_beat,
      .diagnose = diagnose,
  };
  return &board->device;
}

uint64_t sim_board_cycles(const struct sim_board* board) { return board->cycles; }

void sim_board_share_caches(struct sim_board* board, int shares) {
  board->dram.is_coherent = shares;
}

void sim_board_set_pace(struct sim_board* board, const struct sim_pace* pace) {
  board->pace = *pace;
  board->dma.first_beat_cycles = pace->first_beat_cycles;
}

int sim_board_is_receiving(const struct sim_board* board) {
  return board->dma.receive.memory != NULL;
}

const void* sim_board_engine_state(struct sim_board* board, size_t* bytes) {
  const struct fabric_ops* ops = board->fabric_ops;
  *bytes = 0;
  return ops && ops->state ? ops->state(board->fabric, bytes) : NULL;
}

void sim_board_lend(struct sim_board* board, uint8_t* memory) { board->dram.lent = memory; }

void sim_board_stall(struct sim_board* board, unsigned percent, uint64_t seed) {
  board->stall_percent = percent < MAX_STALL_PERCENT ? percent : MAX_STALL_PERCENT;
  board->random_state = seed;
}

void sim_board_inject(struct sim_board* board, enum sim_fault fault, uint64_t after) {
  board->fault = fault;
  board->fault_countdown = after;
  board->random_state += after;
}

enum sim_fault sim_board_pending_fault(const struct sim_board* board) {
  if (board->ps7.acp.reads.error_countdown) return SIM_SEND_ERROR;
  return board->ps7.acp.writes.error_countdown ? SIM_RECEIVE_ERROR : board->fault;
}

int sim_board_swap_engine(struct sim_board* board, const struct fabric_ops* fabric) {
  void* engine = board->fabric_ops ? fabric->open(NULL) : NULL;
  if (!engine) return -1;
  board->fabric_ops->close(board->fabric);
  board->fabric_ops = fabric;
  board->fabric = engine;
  return 0;
}

size_t sim_board_allocated_bytes(const struct sim_board* board) {
  return sim_dram_allocated_bytes(&board->dram);
}

size_t sim_board_nonzero_bytes(const struct sim_board* board) {
  return sim_dram_nonzero_bytes(&board->dram);
}
