/* FrodoKEM, which is salted, and eFrodoKEM, which is not. */
#ifndef PYNQKEM_FRODO_KEM_H
#define PYNQKEM_FRODO_KEM_H

#include "kem/scheme.h"

extern const struct pqk_recipes pqk_frodo_recipes;

#endif
