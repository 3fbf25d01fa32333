/* The table of families: every row has its schemes, and a number with no row is refused. */
#include "check.h"
#include "common/families.h"
#include "cpu/cpu.h"
#include "kem/scheme.h"
#include "split/split.h"

/* The scheme names the overlay that serves it, and its jobs carry the number. */
static void a_row_has_its_schemes(unsigned number, const char* name,
                                  const struct pqk_recipes* recipes) {
  CHECK(recipes->count > 0);
  for (size_t i = 0; i < recipes->count; i++) {
    const struct pqk_recipe* recipe = recipes->first + i;
    CHECK(recipe->operations->family == number && strcmp(recipe->scheme.family, name) == 0);
    CHECK(pqk_scheme_find(recipe->scheme.name) == &recipe->scheme);
  }
}

static void is_refused(uint8_t number, const char* message) {
  struct pqk_backend* cpu = NULL;
  CHECK(pqk_cpu_open(&cpu) == PQK_OK);
  const struct pqk_jobs jobs = {.kind = PQK_KIND_KEYGEN, .family = number};
  for (int attempt = 0; attempt < 2; attempt++) {
    pqk_set_error("none");
    CHECK(cpu->run(cpu, &jobs) == PQK_ERROR_UNSUPPORTED && error_says(message));
  }
  pqk_set_error("none");
  struct pqk_backend* split = cpu;
  CHECK(pqk_split_wrap(&split, number, 0) == PQK_ERROR_UNSUPPORTED && error_says(message));
  CHECK(split == cpu);
  cpu->close(cpu);
}

int main(void) {
#define CHECK_ROW(NUMBER, name) a_row_has_its_schemes(NUMBER, #name, &pqk_##name##_recipes);
  PQK_FAMILIES(CHECK_ROW)
  is_refused(0, "unknown family of schemes: number 0");
  is_refused(255, "unknown family of schemes: number 255");
}
