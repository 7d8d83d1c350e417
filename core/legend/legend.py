"""The classes of a map: their codes, names, roles and looks."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..base.errors import UnusableInput
from ..base.messages import tr, translatable
from .looks import choose_looks, parse_colour
from .naming import choose_roles
from .roles import Role
from .stored import NOT_SURVEYED, UNCLASSIFIED, read_entries
from .vocabulary import Hatch, closest_names, term_id, translate_name
from .words import name_key

MOST_CLASSES = 254  # the codes of a byte, less NOT_SURVEYED and UNCLASSIFIED
REST = "rest"  # the id of a detector's class for all that it did not find

# The classes that the plugin names itself, by id. Files store the English name beside the id.
OWN_NAMES = {
    REST: translatable("rest"),
    "unclassified": translatable("unclassified"),
    "sound": translatable("sound"),
    "crack": translatable("crack"),
    "moss": translatable("moss"),
    "repointing": translatable("repointing"),
    "sound_both_times": translatable("sound both times"),
    "unchanged_decay": translatable("unchanged decay"),
    "new_decay": translatable("new decay"),
    "decay_gone": translatable("decay gone"),
    "changed_kind": translatable("changed kind of decay"),
}

LUMINANCE_WEIGHTS = (0.3, 0.59, 0.11)  # of red, green and blue
LIGHTEST_INK = 70  # luminance out of 255; lighter lines fade on a photocopy
LIGHTEST_INK_SHADE = 0.75  # so that a line stands out from a fill of the same class


@dataclass(frozen=True)
class MapClass:
    """One class. `id` is a key of `OWN_NAMES` where the plugin named it, and otherwise empty."""

    code: int
    stored_name: str
    role: Role
    colour: str
    hatch: Hatch
    id: str = ""

    @property
    def name(self) -> str:
        """The name in tables and files, and to look it up by. It is the same in any language."""
        return self.stored_name

    @property
    def label(self) -> str:
        """The name to show, in the language that is spoken if it is the plugin's or a term."""
        return tr(self.stored_name) if self.id else translate_name(self.stored_name)

    @property
    def term_id(self) -> str | None:
        """The id of the vocabulary's term that it stands for, if any."""
        return term_id(self.stored_name)

    @property
    def decay(self) -> bool:
        """Whether its role is decay."""
        return self.role is Role.DECAY

    @property
    def rgb(self) -> tuple[int, ...]:
        """Its colour as red, green and blue from 0 to 255."""
        return parse_colour(self.colour)

    @property
    def ink(self) -> str:
        """Its colour for lines, as "#rrggbb": dark enough to survive a grey copy."""
        luminance = sum(weight * value for weight, value in zip(LUMINANCE_WEIGHTS, self.rgb))
        shade = min(LIGHTEST_INK_SHADE, LIGHTEST_INK / max(luminance, 1))
        return "#" + bytes(round(value * shade) for value in self.rgb).hex()

    @property
    def is_shown(self) -> bool:
        """Whether it is drawn over the photo."""
        return self.decay or self.code == UNCLASSIFIED


NO_CLASS = MapClass(
    UNCLASSIFIED, "unclassified", Role.SOUND, "#9a9a9a", Hatch((0,), 3.0, True), "unclassified"
)


@dataclass(frozen=True)
class Legend:
    """The classes of a map or a model. `NO_CLASS` is never among them."""

    classes: tuple[MapClass, ...]

    @classmethod
    def of(cls, entries: Iterable[tuple[int, str, Role, str]]) -> Legend:
        """From each class's code, stored name, role and id. The looks follow from the names."""
        entries = list(entries)
        if len(entries) > MOST_CLASSES:
            raise UnusableInput(
                tr(
                    "There are {count} classes, but a map holds at most {most}: "
                    "check the class field.",
                    count=len(entries),
                    most=MOST_CLASSES,
                )
            )
        looks = choose_looks(name for _, name, _, _ in entries)
        classes = [
            MapClass(code, name, role, looks[name].colour, looks[name].hatch, own_id)
            for code, name, role, own_id in entries
        ]
        return cls(tuple(classes))

    @classmethod
    def named(
        cls,
        names: Sequence[str],
        not_decay: Sequence[str] = (),
        stated: Mapping[str, Role] | None = None,
    ) -> Legend:
        """The user's classes, with codes from 1 on. `choose_roles` explains their roles."""
        roles = choose_roles(names, not_decay, stated or {})
        return cls.of((code, name, roles[code - 1], "") for code, name in enumerate(names, 1))

    @classmethod
    def of_detector(cls, sought: str) -> Legend:
        """Code 1 for the rest, and 2 for what is sought, which is a key of `OWN_NAMES`."""
        rest = (1, OWN_NAMES[REST], Role.SOUND, REST)
        return cls.of([rest, (2, OWN_NAMES[sought], Role.DECAY, sought)])

    @classmethod
    def from_json(cls, text: str) -> Legend:
        """A stored legend, with the colours that it was stored with. Raises `DamagedLegend`."""
        entries = read_entries(text, OWN_NAMES)
        legend = cls.of((entry.code, entry.name, entry.role, entry.id) for entry in entries)
        classes = [
            replace(plain, colour=stored.colour or plain.colour)
            for plain, stored in zip(legend, entries)
        ]
        return cls(tuple(classes))

    def to_json(self) -> str:
        """The text to store. `decay` repeats the role, for readers that know no roles."""
        entries = [
            {
                "code": entry.code,
                "name": entry.stored_name,
                "decay": entry.decay,
                "colour": entry.colour,
                "role": entry.role.value,
                "id": entry.id,
            }
            for entry in self
        ]
        return json.dumps(entries)

    def __iter__(self) -> Iterator[MapClass]:
        return iter(self.classes)

    def __len__(self) -> int:
        return len(self.classes)

    def with_role(self, role: Role) -> list[MapClass]:
        """The classes that have this role."""
        return [entry for entry in self if entry.role is role]

    @property
    def decay(self) -> list[MapClass]:
        """The classes of decay."""
        return self.with_role(Role.DECAY)

    @property
    def wall(self) -> Legend:
        """The classes that a written map can show: all but those that are not wall."""
        return Legend(tuple(entry for entry in self if entry.role is not Role.NOT_WALL))

    @property
    def has_sound(self) -> bool:
        """Without a sound class, a share decayed would always be 100%."""
        return bool(self.with_role(Role.SOUND))

    @property
    def rest(self) -> MapClass | None:
        """A detector's class for all that it did not find. Other maps have none."""
        return next((entry for entry in self if entry.id == REST), None)

    @property
    def codes(self) -> dict[str, int]:
        """The codes by the `name_key` of the stored names."""
        return {name_key(entry.stored_name): entry.code for entry in self}

    def find(self, name: str, broadly: bool = True) -> MapClass | None:
        """The one class that this name means, in any language. See `closest_names`."""
        by_name = {entry.stored_name: entry for entry in self}
        closest = closest_names(name, list(by_name), broadly)
        return by_name[closest[0]] if len(closest) == 1 else None

    def palette(self) -> dict[int, tuple[int, ...]]:
        """Red, green, blue and alpha by code."""
        colours = {entry.code: (*entry.rgb, 255) for entry in (*self, NO_CLASS)}
        return {NOT_SURVEYED: (0, 0, 0, 0), **colours}
