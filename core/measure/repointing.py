"""Joints that are marked for repointing, as a class to measure and price."""

from __future__ import annotations

from dataclasses import replace

from ..legend.legend import NO_CLASS, NOT_SURVEYED, OWN_NAMES
from ..legend.vocabulary import term_id
from ..legend.words import split_words

# It has metres but no pixels, and is no decay: it enters no share and no damage index.
REPOINTING = replace(
    NO_CLASS, code=NOT_SURVEYED, stored_name=OWN_NAMES["repointing"], id="repointing"
)
REPOINTING_WORDS = set(
    split_words(
        "repointing repoint ristilatura rejointoiement rejointoyer neuverfugung neuverfugen"
    )
)


def names_repointing(name: str) -> bool:
    """Whether a row's class says in so many words that it is repointing, in any language."""
    return bool(REPOINTING_WORDS.intersection(split_words(name)))


def names_joints(name: str) -> bool:
    """Whether a row's class is repointing, or simply joints."""
    return names_repointing(name) or term_id(name) == "joint"
