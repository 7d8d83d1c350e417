"""The record of how a result was made. It is stored by ids, and put into words when shown."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..base.messages import tr, translatable
from . import classify, detect, export, measure, prepare, surveys
from .fields import Settings

# What the areas of a map stand for. Only those of DECAY are quantities.
DECAY = "decay"
PATCHES = "patches"
CHANGE = "change"

SOURCES = "sources"  # the key, among the settings, of the records that this one builds on
PHOTO_FILE = "photo_file"  # the key of where the photo lies, which is not shown
INPUT_LABELS = {
    "photo": translatable("Orthophoto"),
    "class_map": translatable("Class map"),
    "earlier": translatable("Earlier class map"),
    "later": translatable("Later class map"),
    "model": translatable("Model"),
    "training": translatable("Training polygons"),
    "folder": translatable("Folder of example photos"),
    "reference": translatable("Reference"),
    "corrections": translatable("Corrections"),
    "area": translatable("Area to survey"),
    "exclude": translatable("Parts to leave out"),
    "unit_m": translatable("Metres in a map unit"),
}
TOOLS: dict[str, type[Settings]] = {
    each.tool: each
    for module in (prepare, classify, detect, measure, export, surveys)
    for each in vars(module).values()
    if isinstance(each, type) and issubclass(each, Settings) and hasattr(each, "tool")
}


@dataclass(frozen=True)
class Record:
    """`method` is a tool's id. `settings` has its settings by field name, and its inputs' names.

    A method or key that is not known is shown as it is stored.
    """

    method: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    shows: str = DECAY

    @classmethod
    def of_run(cls, settings: Settings, **inputs: object) -> Record:
        """The record of one run. `inputs` names what it read, by the keys of `INPUT_LABELS`."""
        named = {key: name for key, name in inputs.items() if name}
        return cls(settings.tool, {**named, **settings.values()})

    def built_on(self, sources: Sequence[Record]) -> Record:
        """This record, with those of the maps or the model that the result was made from."""
        stored = [asdict(source) for source in sources]
        return replace(self, settings={**self.settings, SOURCES: stored})

    @property
    def by_patch(self) -> bool:
        """Whether the map names whole squares, and does not outline decay."""
        return self.shows == PATCHES

    def method_name(self) -> str:
        """The tool's name in the user's language; empty if none was recorded."""
        tool = TOOLS.get(self.method)
        return tr(tool.tool_name) if tool else self.method

    @property
    def sources(self) -> list[Record]:
        """The records that it is built on."""
        return [Record(**fields) for fields in self.settings.get(SOURCES, ())]

    def unusual_facts(self) -> dict[str, str]:
        """As `facts`, but without its sources and the settings that have their default values."""
        tool = TOOLS.get(self.method)
        defaults = {name: each.default for name, each in tool.declared().items()} if tool else {}
        unusual = {
            key: value
            for key, value in self.settings.items()
            if key != SOURCES and value != defaults.get(key)
        }
        return replace(self, settings=unusual).facts()

    def facts(self) -> dict[str, str]:
        """Each input and setting as a label and a value, in the user's language."""
        tool = TOOLS.get(self.method)
        declared = tool.declared() if tool else {}
        facts = {}
        for key, value in self.settings.items():
            if key == SOURCES:
                facts.update(_facts_of_sources(self.sources))
            elif key in declared:
                facts[tr(declared[key].label)] = declared[key].describe(value)
            elif key != PHOTO_FILE:
                facts[tr(INPUT_LABELS.get(key, key))] = str(value)
        return facts


def _facts_of_sources(sources: Sequence[Record]) -> dict[str, str]:
    facts = {}
    for number, source in enumerate(sources, 1):
        heading = tr("Source {number}", number=number)
        facts[heading] = source.method_name()
        for label, value in source.facts().items():
            facts[f"{heading}: {label}"] = value
    return facts
