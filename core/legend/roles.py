"""What a class stands for in the figures."""

from __future__ import annotations

from enum import Enum

from ..base.catalogues import catalogue
from ..base.languages import CONVENTIONS
from ..base.messages import tr, translatable


class Role(str, Enum):
    """The values are ids: they are stored in legends and training layers, and never shown."""

    DECAY = "decay"
    SOUND = "sound"  # surveyed and not decayed: stone, paint, joints, shadow, patina
    NOT_WALL = "not_wall"  # learnt like any class, but then not surveyed: windows, sky, pipes

    @property
    def label(self) -> str:
        """The role in the user's language."""
        return tr(_LABELS[self])

    @property
    def all_labels(self) -> list[str]:
        """The role in every language, as a layer may have been filled in under any."""
        english = _LABELS[self]
        return [catalogue(each.code).get(english, english) for each in CONVENTIONS.values()]


_LABELS = {
    Role.DECAY: translatable("decay"),
    Role.SOUND: translatable("not decay"),
    Role.NOT_WALL: translatable("not wall"),
}
