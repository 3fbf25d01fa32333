/* The CPA and CCA KEMs of NewHope, version 1.1. */
#ifndef PYNQKEM_NEWHOPE_KEM_H
#define PYNQKEM_NEWHOPE_KEM_H

#include "kem/scheme.h"

extern const struct pqk_recipes pqk_newhope_recipes;

#endif
