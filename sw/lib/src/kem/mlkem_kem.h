/* ML-KEM (FIPS 203), and Kyber as in round 3 (version 3.02). */
#ifndef PYNQKEM_MLKEM_KEM_H
#define PYNQKEM_MLKEM_KEM_H

#include "kem/scheme.h"

extern const struct pqk_recipes pqk_mlkem_recipes;

#endif
