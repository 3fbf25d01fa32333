#include "kem/scheme.h"

#include <stdbool.h>
#include <string.h>

#include "kem/newhope_kem.h"

static const struct pqk_recipe* const recipes[] = {
    &pqk_newhope512_cpa,  &pqk_newhope512_cca,         &pqk_newhope1024_cpa,
    &pqk_newhope1024_cca, &pqk_newhope512_cpa_trivium,
};
enum { RECIPE_COUNT = sizeof recipes / sizeof recipes[0] };

/* Not tolower(), whose answer depends on the locale. */
static int ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static bool same_name(const char* a, const char* b) {
  static const char separators[] = "-_ ";
  for (;; a++, b++) {
    a += strspn(a, separators);
    b += strspn(b, separators);
    if (ascii_lower(*a) != ascii_lower(*b)) return false;
    if (*a == '\0') return true;
  }
}

const pqk_scheme* pqk_scheme_at(size_t index) {
  return index < RECIPE_COUNT ? &recipes[index]->scheme : NULL;
}

const pqk_scheme* pqk_scheme_find(const char* name) {
  for (size_t i = 0; name && i < RECIPE_COUNT; i++) {
    if (same_name(name, recipes[i]->scheme.name)) return &recipes[i]->scheme;
  }
  return NULL;
}

const struct pqk_recipe* pqk_recipe_of(const pqk_scheme* scheme) {
  for (size_t i = 0; i < RECIPE_COUNT; i++) {
    if (scheme == &recipes[i]->scheme) return recipes[i];
  }
  return NULL;
}
