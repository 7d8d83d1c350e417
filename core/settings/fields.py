"""How a setting is declared: its default, range, label and help stand together, once.

The toolbox builds its parameters from these declarations, scripts are checked against them, and
reports take their labels from them.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Any, ClassVar

from ..base.errors import UnusableInput
from ..base.languages import localize_number
from ..base.messages import tr


@dataclass(frozen=True)
class Setting:
    """What is known of one field. Its texts are untranslated.

    `kind` is bool, int, float, str, tuple (a list of names) or an IntEnum. For an IntEnum,
    `options` has a label for each member. A default of None means that it may be left unset.
    """

    kind: type
    default: Any
    label: str
    help: str
    limits: tuple[float, float] | None = None
    options: Mapping[Any, str] | None = None
    advanced: bool = False
    long: bool = False  # text of several lines
    file_filter: str = ""  # set for a text that is the path of a file to read

    def as_field(self) -> Any:
        """A dataclass field that carries this declaration."""
        return field(default=self.default, metadata={"setting": self})

    def checked(self, value: Any) -> Any:
        """The value as this setting's own type. Raises if it is out of range."""
        if value is None and self.default is None:
            return None
        if self.options is not None and value not in self.options:
            raise UnusableInput(
                tr("{value!r} is no choice for “{label}”.", value=value, label=tr(self.label))
            )
        if self.limits is not None and not self.limits[0] <= value <= self.limits[1]:
            raise UnusableInput(
                tr(
                    "“{label}” must be from {least:g} to {most:g}.",
                    label=tr(self.label),
                    least=self.limits[0],
                    most=self.limits[1],
                )
            )
        if self.kind is tuple and isinstance(value, str):
            return tuple(split_names(value))
        return self.kind(value)

    def describe(self, value: Any) -> str:
        """A stored value in the words of the dialog."""
        if self.options is not None:
            return tr(self.options.get(value, str(value)))
        if isinstance(value, bool):
            return tr("yes") if value else tr("no")
        if isinstance(value, float):
            return localize_number(f"{value:.10g}")
        if isinstance(value, (list, tuple)):
            return ", ".join(map(str, value))
        return str(value)


def number(
    default: float | None,
    limits: tuple[float, float],
    label: str,
    help: str,
    advanced: bool = False,
) -> Any:
    """A number field. It is a whole number if its limits are."""
    return Setting(type(limits[0]), default, label, help, limits, advanced=advanced).as_field()


def switch(default: bool, label: str, help: str, advanced: bool = False) -> Any:
    """A field that is on or off."""
    return Setting(bool, default, label, help, advanced=advanced).as_field()


def choice(
    default: IntEnum, options: Mapping[Any, str], label: str, help: str, advanced: bool = False
) -> Any:
    """A field that holds one member of an IntEnum. Scripts know the members by their numbers."""
    return Setting(type(default), default, label, help, None, options, advanced).as_field()


def text(label: str, help: str, long: bool = False) -> Any:
    """A field for the user's own words."""
    return Setting(str, "", label, help, long=long).as_field()


def file(label: str, help: str, file_filter: str) -> Any:
    """A field for the path of a file to read, as text. It may be left empty."""
    return Setting(str, "", label, help, file_filter=file_filter).as_field()


def names(label: str, help: str, advanced: bool = False) -> Any:
    """A field for a list of class names, which may also be given as one text."""
    return Setting(tuple, (), label, help, advanced=advanced).as_field()


def like(other: type[Settings], name: str, label: str = "") -> Any:
    """A field that is passed on to the one of this name in another tool. `label` renames it."""
    setting = other.declared()[name]
    return replace(setting, label=label or setting.label, advanced=False).as_field()


def split_names(typed: str) -> list[str]:
    """The names in a list as people type it. Commas separate them unless semicolons do."""
    separator = ";" if ";" in typed else ","
    parts = typed.replace("\n", separator).split(separator)
    return [part.strip() for part in parts if part.strip()]


@dataclass(frozen=True)
class Settings:
    """The base of each tool's settings. `tool` is its id; `tool_name` is shown, through `tr`.

    A field's name in capitals is the id of its parameter in the toolbox.
    """

    tool: ClassVar[str]
    tool_name: ClassVar[str]

    def __post_init__(self) -> None:
        for name, setting in self.declared().items():
            object.__setattr__(self, name, setting.checked(getattr(self, name)))

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        """The declaration of each field, by the field's name."""
        return {each.name: each.metadata["setting"] for each in fields(cls)}

    def values(self) -> dict[str, Any]:
        """What is set, by field name, in types that JSON can hold."""
        values = {name: getattr(self, name) for name in self.declared()}
        return {name: value for name, value in values.items() if value not in (None, "", ())}
