#include "cpu/code.h"

#include "cpu/vector/frodo.h"
#include "cpu/vector/mlkem_pke.h"
#include "cpu/vector/newhope_pke.h"
#include "cpu/vector/ring_kernels.h"
#include "cpu/vector/sponges.h"

const struct pqk_code pqk_vector_code = {PQK_VECTOR_NAME,          pqk_vector_hash,
                                         &pqk_vector_newhope,      &pqk_vector_mlkem,
                                         &pqk_vector_ring_kernels, &pqk_vector_frodo};
