#include "kem/scheme.h"

#include <stdbool.h>
#include <string.h>

#define RECIPES(NUMBER, name) &pqk_##name##_recipes,
static const struct pqk_recipes* const families[] = {PQK_FAMILIES(RECIPES)};

/* NULL past the last. */
static const struct pqk_recipe* recipe_at(size_t index) {
  for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
    if (index < families[i]->count) return families[i]->first + index;
    index -= families[i]->count;
  }
  return NULL;
}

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
  const struct pqk_recipe* recipe = recipe_at(index);
  return recipe ? &recipe->scheme : NULL;
}

const pqk_scheme* pqk_scheme_find(const char* name) {
  for (size_t i = 0; name && pqk_scheme_at(i); i++) {
    if (same_name(name, pqk_scheme_at(i)->name)) return pqk_scheme_at(i);
  }
  return NULL;
}

const struct pqk_recipe* pqk_recipe_of(const pqk_scheme* scheme) {
  for (size_t i = 0; pqk_scheme_at(i); i++) {
    if (scheme == pqk_scheme_at(i)) return recipe_at(i);
  }
  return NULL;
}
