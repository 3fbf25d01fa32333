"""The card behind ``backend="cuda"``, and the memory that makes its batches fast.

docs/cuda.md has examples.
"""

from .._backends.card.arrays import CardArray, card_empty, pinned_empty, to_card, to_pinned
from .._backends.card.library import Card, card

__all__ = ["Card", "CardArray", "card", "card_empty", "pinned_empty", "to_card", "to_pinned"]
