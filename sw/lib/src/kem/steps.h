/* The steps from which every family builds its operations. */
#ifndef PYNQKEM_STEPS_H
#define PYNQKEM_STEPS_H

#include "kem/scheme.h"

/* Completes `jobs`, of which the caller gives the kind and the fields, and runs one an item. */
PQK_CHECKED pqk_status pqk_run_jobs(const struct pqk_slice* slice, struct pqk_jobs* jobs);

/* An encapsulation that is one job, from the coins and the key to the ciphertext and the secret. */
struct pqk_jobs pqk_encaps_jobs(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                                const uint8_t* pks, const uint8_t* coins);
PQK_CHECKED pqk_status pqk_plain_encaps(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                                        const uint8_t* pks, const uint8_t* coins);

/* What ends a decapsulation after REENCRYPT. */
struct pqk_choice {
  uint8_t* sss;
  struct pqk_input received;    /* the part of each ciphertext that must come back */
  struct pqk_input stored_hash; /* of each public key, if the engine's must be the same */
};

/* Completes `jobs`, of which the caller gives the inputs, and gives each item the secret that its
 * comparison chooses, in constant time. */
PQK_CHECKED pqk_status pqk_reencrypt(const struct pqk_slice* slice, struct pqk_jobs* jobs,
                                     struct pqk_choice choice);

/* Implicit rejection, in constant time: an item's rejection secret takes the place of its key
 * unless every byte of the ciphertext that it received came back from the re-encryption. */
void pqk_reject_forgeries(const struct pqk_slice* slice, struct pqk_output key,
                          struct pqk_input rejection_secret, struct pqk_input received,
                          struct pqk_input reencrypted);

/* Each item's shared secret is the scheme's hash of `first` and then `second`. */
PQK_CHECKED pqk_status pqk_hash_secrets(const struct pqk_slice* slice, uint8_t* sss,
                                        struct pqk_input first, struct pqk_input second);

/* Fails one item, whose outputs the caller zeroes. `refusal` is a constant that follows the name of
 * the scheme in the message. */
void pqk_refuse_key(const struct pqk_slice* slice, size_t item, const char* refusal);

#endif
