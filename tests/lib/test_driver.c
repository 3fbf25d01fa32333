/* The driver on a healthy board. */
#include "cpu/cpu.h"
#include "exchange.h"
#include "fake_fabric.h"
#include "fpga/driver.h"

/* From three jobs a transfer up, by their kind. */
enum { SMALL_TRANSFER = 14 * 1024 };

static void matches_software(struct rig rig, const pqk_scheme* scheme, size_t count) {
  struct exchange expected = exchange_in_software(scheme, count);
  struct exchange e = exchange_new(scheme, count);
  exchange_run(&e, rig.kem);
  CHECK(exchanges_equal(&e, &expected));
  CHECK(pqk_link_of(rig.kem).is_coherent || sim_board_nonzero_bytes(rig.board) == 0);
  exchange_free(&e);
  exchange_free(&expected);
}

static void batches_cross_transfer_boundaries(const pqk_scheme* scheme, bool coherent,
                                              int version) {
  fake_quirks.knows_only_version_1 = version == 1;
  const struct rig rig = (coherent ? rig_open_coherent : rig_open)(scheme, SMALL_TRANSFER);
  /* Without checksums, coherence is not trusted. */
  const pqk_link link = pqk_link_of(rig.kem);
  CHECK(link.job_version == version && link.is_coherent == (coherent && version == 2));
  for (size_t count = 0; count <= 16; count++) {
    sim_board_stall(rig.board, count % 2 ? 60 : 0, count);
    matches_software(rig, scheme, count);
    CHECK(sim_board_allocated_bytes(rig.board) == (size_t)4 * SMALL_TRANSFER);
  }
  rig_close(rig);
  fake_quirks.knows_only_version_1 = 0;
}

static void a_batch_of_64_is_one_transfer_a_kind(const pqk_scheme* scheme) {
  const struct rig rig = rig_open_coherent(scheme, 0);
  const uint64_t probes = pqk_traffic_so_far(rig.kem).round_trips;
  matches_software(rig, scheme, 64);
  /* A CCA decapsulation adds ENCRYPT and, but for ML-KEM, HASH. */
  uint64_t kinds = strstr(scheme->name, "CPA") ? 3 : 5;
  if (strstr(scheme->name, "ML-KEM")) kinds--;
  CHECK(pqk_traffic_so_far(rig.kem).round_trips == probes + kinds);
  rig_close(rig);
}

static void frodo_crosses_transfer_boundaries(const pqk_scheme* scheme) {
  const struct rig rig = rig_open(scheme, (size_t)3 * SMALL_TRANSFER);
  sim_board_stall(rig.board, 60, 1);
  matches_software(rig, scheme, 5);
  rig_close(rig);
}

static void a_lone_job_costs_little_beside_its_beats(void) {
  const pqk_scheme* scheme = pqk_scheme_find("NewHope512-CPA");
  const struct rig rig = rig_open(scheme, 0);
  struct exchange e = exchange_in_software(scheme, 1);
  const pqk_traffic before = pqk_traffic_so_far(rig.kem);
  const uint64_t start = sim_board_cycles(rig.board);
  CHECK(pqk_encaps(rig.kem, e.cts, e.sent, e.pks, NULL) == PQK_OK);
  const pqk_traffic after = pqk_traffic_so_far(rig.kem);
  CHECK(after.bytes_to_device - before.bytes_to_device == 32 + 32 + 928);
  CHECK(after.bytes_from_device - before.bytes_from_device == 1088 + 32 + 24);
  /* 4 writes, 40 cycles to the first beat, 124 + 143 beats, the rest of a poll, and 1 read. */
  CHECK(sim_board_cycles(rig.board) - start == 60 + 40 + 267 + 8 + 15);
  exchange_free(&e);
  rig_close(rig);
}

static pqk_device watched;
static size_t synced_bytes;

static int count_sync(void* context, const pqk_dma_buffer* buffer, size_t bytes,
                      pqk_direction direction) {
  synced_bytes += bytes;
  return watched.sync(context, buffer, bytes, direction);
}

/* Each byte is synced once for the DMA, and once for its wipe. */
static void syncs_cover_only_the_bytes_used(bool coherent) {
  struct rig rig = {.board = sim_board_open(&fake_fabric, NULL)};
  sim_board_share_caches(rig.board, coherent);
  pqk_device device = watched = *sim_board_device(rig.board, 0);
  device.sync = count_sync;
  struct exchange e = exchange_in_software(pqk_scheme_find("NewHope512-CPA"), 1);
  CHECK(pqk_open_device(&rig.kem, e.scheme, &device) == PQK_OK);
  synced_bytes = 0;
  CHECK(pqk_encaps(rig.kem, e.cts, e.sent, e.pks, NULL) == PQK_OK);
  CHECK(synced_bytes == (coherent ? 0 : 2 * (992 + 1144)));
  exchange_free(&e);
  rig_close(rig);
}

static void a_hash_need_not_fill_its_beats(void) {
  struct sim_board* board = sim_board_open(&fake_fabric, NULL);
  struct pqk_backend* backends[2] = {NULL, NULL};
  CHECK(board && pqk_driver_open(&backends[0], sim_board_device(board, 0)) == PQK_OK);
  CHECK(pqk_cpu_open(&backends[1]) == PQK_OK);
  const uint8_t text[] = "three messages, in two fields each";
  uint8_t digests[2][3 * 13] = {{0}, {1}};
  for (size_t i = 0; i < 2; i++) {
    const struct pqk_jobs jobs = {
        .family = PQK_FAMILY_NEWHOPE,
        .kind = PQK_KIND_HASH,
        .params = PQK_SHAKE128,
        .count = 3,
        .cycle_limit = 1000,
        .in = {{text, 0, 3}, {text + 3, 7, 7}},
        .out = {{digests[i], 13, 13}},
    };
    CHECK(backends[i]->run(backends[i], &jobs) == PQK_OK);
    backends[i]->close(backends[i]);
  }
  CHECK(memcmp(digests[0], digests[1], sizeof digests[0]) == 0);
  sim_board_close(board);
}

static pqk_status try_to_open(const char* scheme, size_t transfer_bytes) {
  struct sim_board* board = sim_board_open(&fake_fabric, NULL);
  pqk_kem* kem = NULL;
  const pqk_status status =
      pqk_open_device(&kem, pqk_scheme_find(scheme), sim_board_device(board, transfer_bytes));
  CHECK((kem != NULL) == (status == PQK_OK));
  rig_close((struct rig){board, kem});
  return status;
}

static void opening_asks_the_engine_for_what_the_scheme_needs(void) {
  fake_quirks.missing_kind = PQK_KIND_HASH;
  CHECK(try_to_open("NewHope512-CPA", 0) == PQK_OK);
  CHECK(try_to_open("NewHope512-CCA", 0) == PQK_ERROR_UNSUPPORTED && error_says("no hashing"));
  fake_quirks = (struct fake_quirks){.other_family = 2};
  CHECK(try_to_open("NewHope512-CPA", 0) == PQK_ERROR_UNSUPPORTED && error_says("another family"));
  fake_quirks = (struct fake_quirks){0};
}

static void opening_checks_the_device(void) {
  CHECK(try_to_open("NewHope512-CPA", 2008) == PQK_OK);
  CHECK(try_to_open("NewHope512-CPA", 2007) == PQK_ERROR_ARGUMENT && error_says("too small"));
  CHECK(try_to_open("NewHope512-CPA", 1 << 26) == PQK_ERROR_ARGUMENT && error_says("at most"));
  pqk_kem* kem = NULL;
  pqk_device device = {0};
  CHECK(pqk_open_device(&kem, pqk_scheme_at(0), &device) == PQK_ERROR_ARGUMENT);
  CHECK(error_says("version"));
  device.version = PQK_DEVICE_VERSION;
  CHECK(pqk_open_device(&kem, pqk_scheme_at(0), &device) == PQK_ERROR_ARGUMENT);
  CHECK(error_says("read32"));
}

int main(void) {
  for (size_t i = 0; quick_scheme_at(i); i++) {
    const pqk_scheme* scheme = quick_scheme_at(i);
    if (strcmp(scheme->family, "frodo") == 0) {
      frodo_crosses_transfer_boundaries(scheme);
    } else {
      batches_cross_transfer_boundaries(scheme, i % 2, 2);
      batches_cross_transfer_boundaries(scheme, !(i % 2), i % 4 < 2 ? 1 : 2);
      a_batch_of_64_is_one_transfer_a_kind(scheme);
    }
  }
  a_lone_job_costs_little_beside_its_beats();
  syncs_cover_only_the_bytes_used(false);
  syncs_cover_only_the_bytes_used(true);
  a_hash_need_not_fill_its_beats();
  opening_asks_the_engine_for_what_the_scheme_needs();
  opening_checks_the_device();
}
