/* What the rest of the library knows of turns, beyond pynqkem_board.h. */
#ifndef PYNQKEM_TURNS_H
#define PYNQKEM_TURNS_H

#include "board/seat.h"

struct pqk_user {
  struct pqk_seat* seat;
  uint64_t serial;        /* never 0 */
  enum pqk_unrest unrest; /* within its turn; it stands for the seat's */
};

static inline bool pqk_has_turn(const pqk_user* user) { return user->seat->holder == user; }

/* Within a turn: a number that changes whenever the fabric is programmed. */
static inline uint64_t pqk_turn_generation(const pqk_user* user) {
  return user->seat->record.generation;
}

#endif
