/* The CPA and CCA KEMs of NewHope, version 1.1. */
#ifndef PYNQKEM_NEWHOPE_KEM_H
#define PYNQKEM_NEWHOPE_KEM_H

#include "kem/scheme.h"

extern const struct pqk_recipe pqk_newhope512_cpa;
extern const struct pqk_recipe pqk_newhope512_cca;
extern const struct pqk_recipe pqk_newhope1024_cpa;
extern const struct pqk_recipe pqk_newhope1024_cca;
extern const struct pqk_recipe pqk_newhope512_cpa_trivium;

#endif
