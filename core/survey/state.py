"""What the panel needs to know of a survey after each edit, and the choices kept there."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..legend.legend import Legend, MapClass
from ..regions.shapes import Shape
from .examples import PaletteClass, examples_fingerprint, read_examples, read_palette
from .file import SurveyFile, reading_survey
from .title_facts import read_title_facts

# Rows of the table `about`.
CHOICES = "panel"
MAPPED_EXAMPLES = "mapped_examples"


@dataclass(frozen=True)
class SurveyState:
    """`fingerprint` is that of the examples, and `mapped_fingerprint` of those last mapped from.

    `found_codes` are the classes of `legend` that the last map had. `choices` are the panel's
    switches, and where the user was. `title_texts` are those of `read_title_facts`.
    """

    palette: Sequence[PaletteClass]
    examples: Sequence[Shape]
    fingerprint: str
    mapped_fingerprint: str
    is_mapped: bool
    legend: Legend
    found_codes: frozenset[int]
    choices: Mapping[str, Any]
    title_texts: Mapping[str, str]

    @classmethod
    def read(cls, path: Path) -> SurveyState:
        """As the file has it now."""
        with reading_survey(path.name), closing(SurveyFile(path)) as file:
            return cls(
                read_palette(file),
                read_examples(file),
                examples_fingerprint(file),
                file.read_value(MAPPED_EXAMPLES),
                file.is_mapped(),
                file.read_about().legend,
                file.found_codes(),
                json.loads(file.read_value(CHOICES) or "{}"),
                read_title_facts(path),
            )

    @property
    def is_behind_examples(self) -> bool:
        """Whether the examples have changed since the panel mapped the wall."""
        return self.mapped_fingerprint not in ("", self.fingerprint)

    def untaught_classes(self) -> list[MapClass]:
        """The decay that a classifier has found, and would not find again for want of examples."""
        taught = [self.legend.find(name) for name in {example.name for example in self.examples}]
        return [
            entry
            for entry in self.legend.decay
            if entry.code in self.found_codes and not entry.id and entry not in taught
        ]


def write_choices(file: SurveyFile, choices: Mapping[str, Any]) -> None:
    """Keep the panel's choices for the next time."""
    file.write_value(CHOICES, json.dumps(choices))
