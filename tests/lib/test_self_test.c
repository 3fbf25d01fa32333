/* The stored digests are those of the cpu backend, and a wrong byte from an engine is caught. */
#include "exchange.h"
#include "fake_fabric.h"
#include "open/self_test.h"
#include "pynqkem_board.h"

static void every_scheme_passes_in_software(void) {
  bool all_pass = true;
  for (size_t i = 0; pqk_scheme_at(i); i++) {
    pqk_kem* kem = NULL;
    CHECK(pqk_open_cpu(&kem, pqk_scheme_at(i)) == PQK_OK);
    if (pqk_self_test(kem) != PQK_OK) {
      char digest[PQK_DIGEST_TEXT_BYTES];
      CHECK(pqk_exchange_digest(kem, digest) == PQK_OK);
      (void)fprintf(stderr, "    {\"%s\", \"%s\"},\n", pqk_scheme_at(i)->name, digest);
      all_pass = false;
    }
    pqk_close(kem);
  }
  CHECK(all_pass);
}

static void a_wrong_bit_fails(const char* name) {
  const struct rig rig = rig_open(pqk_scheme_find(name), 0);
  CHECK(pqk_self_test(rig.kem) == PQK_OK);
  fake_quirks = (struct fake_quirks){.damages_before_summing = 1};
  CHECK(pqk_self_test(rig.kem) == PQK_ERROR_DEVICE && error_says("self-test") && error_says(name));
  fake_quirks = (struct fake_quirks){0};
  rig_close(rig);
}

static void a_fault_keeps_its_own_message(void) {
  const struct rig rig = rig_open(pqk_scheme_find("ML-KEM-512"), 0);
  sim_board_inject(rig.board, SIM_SEND_ERROR, 0);
  CHECK(pqk_self_test(rig.kem) == PQK_ERROR_DEVICE && error_says("the DMA halted"));
  rig_close(rig);
}

int main(void) {
  every_scheme_passes_in_software();
  a_wrong_bit_fails("NewHope512-CPA");
  a_wrong_bit_fails("ML-KEM-768");
  a_fault_keeps_its_own_message();
  CHECK(pqk_self_test(NULL) == PQK_ERROR_ARGUMENT);
  return 0;
}
