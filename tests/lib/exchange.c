#include "exchange.h"

#include "fake_fabric.h"

static uint8_t* odd_buffer(size_t bytes) {
  uint8_t* memory = malloc(bytes + 1);
  CHECK(memory);
  memset(memory, UNWRITTEN, bytes + 1);
  return memory + 1;
}

static uint8_t* coins(size_t bytes, uint64_t seed) {
  uint8_t* buffer = odd_buffer(bytes);
  for (size_t i = 0; i < bytes; i++) buffer[i] = (uint8_t)next_random(&seed);
  return buffer;
}

const pqk_scheme* quick_scheme_at(size_t index) {
  static const char* const names[] = {
      "NewHope512-CPA",
      "NewHope512-CCA",
      "NewHope1024-CPA",
      "NewHope1024-CCA",
      "NewHope512-CPA-Trivium",
      "FrodoKEM-640-Trivium",
      "eFrodoKEM-640-SHAKE",
      "ML-KEM-768",
      "Kyber512",
  };
  if (index >= COUNT_OF(names)) return NULL;
  CHECK(pqk_scheme_find(names[index]));
  return pqk_scheme_find(names[index]);
}

struct exchange exchange_new(const pqk_scheme* scheme, size_t count) {
  return (struct exchange){
      .scheme = scheme,
      .count = count,
      .keygen_coins = coins(count * scheme->keygen_coin_bytes, 1),
      .encaps_coins = coins(count * scheme->encaps_coin_bytes, 2),
      .pks = odd_buffer(count * scheme->public_key_bytes),
      .sks = odd_buffer(count * scheme->secret_key_bytes),
      .cts = odd_buffer(count * scheme->ciphertext_bytes),
      .sent = odd_buffer(count * scheme->shared_secret_bytes),
      .received = odd_buffer(count * scheme->shared_secret_bytes),
  };
}

void exchange_free(struct exchange* exchange) {
  uint8_t* buffers[] = {exchange->keygen_coins, exchange->encaps_coins, exchange->pks,
                        exchange->sks,          exchange->cts,          exchange->sent,
                        exchange->received};
  for (size_t i = 0; i < COUNT_OF(buffers); i++) free(buffers[i] - 1);
}

void exchange_run(struct exchange* exchange, pqk_kem* kem) {
  const struct exchange e = *exchange;
  CHECK(pqk_keygen_batch(kem, e.count, e.pks, e.sks, e.keygen_coins, NULL) == PQK_OK);
  CHECK(pqk_encaps_batch(kem, e.count, e.cts, e.sent, e.pks, e.encaps_coins, NULL) == PQK_OK);
  CHECK(pqk_decaps_batch(kem, e.count, e.received, e.sks, e.count, e.cts, NULL) == PQK_OK);
  CHECK(memcmp(e.sent, e.received, e.count * e.scheme->shared_secret_bytes) == 0);
}

struct exchange exchange_in_software(const pqk_scheme* scheme, size_t count) {
  struct exchange exchange = exchange_new(scheme, count);
  pqk_kem* kem = NULL;
  CHECK(pqk_open_cpu(&kem, scheme) == PQK_OK);
  exchange_run(&exchange, kem);
  pqk_close(kem);
  return exchange;
}

bool exchanges_equal(const struct exchange* a, const struct exchange* b) {
  const pqk_scheme* scheme = a->scheme;
  return memcmp(a->pks, b->pks, a->count * scheme->public_key_bytes) == 0 &&
         memcmp(a->sks, b->sks, a->count * scheme->secret_key_bytes) == 0 &&
         memcmp(a->cts, b->cts, a->count * scheme->ciphertext_bytes) == 0 &&
         memcmp(a->sent, b->sent, a->count * scheme->shared_secret_bytes) == 0;
}

static struct rig open_rig(const pqk_scheme* scheme, size_t transfer_bytes, bool coherent) {
  struct rig rig = {.board = sim_board_open(&fake_fabric, NULL)};
  CHECK(rig.board);
  sim_board_share_caches(rig.board, coherent);
  CHECK(pqk_open_device(&rig.kem, scheme, sim_board_device(rig.board, transfer_bytes)) == PQK_OK);
  return rig;
}

struct rig rig_open(const pqk_scheme* scheme, size_t transfer_bytes) {
  return open_rig(scheme, transfer_bytes, false);
}

struct rig rig_open_coherent(const pqk_scheme* scheme, size_t transfer_bytes) {
  return open_rig(scheme, transfer_bytes, true);
}

void rig_close(struct rig rig) {
  pqk_close(rig.kem);
  CHECK(sim_board_allocated_bytes(rig.board) == 0);
  sim_board_close(rig.board);
}
