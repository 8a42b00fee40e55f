"""The controls from which operators build their forms. Each edits the setting at its `key`.

The page draws them from these descriptions, and renaming a field follows them to what must change.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from workbench.ui.words import Words

Key = str | int


@dataclass(frozen=True)
class Control:
    key: Key
    """An integer in a row that is a list, as a join's key pair is."""
    label: Words
    _: KW_ONLY
    help: Words = ""
    default: Any = None
    """What the setting means when it is left out. A control that is emptied leaves it out."""
    when: tuple[str, tuple[Any, ...]] | None = None
    """Shown, and kept, only while the setting beside it with this key has one of these values."""


@dataclass(frozen=True)
class Text(Control):
    placeholder: Words = ""
    names_field: bool = False
    """It is the name of an output field, so a change to it alone is a renaming."""
    followed_by: str = ""
    """The key of a code beside it that is suggested from it, until the code is edited itself."""


@dataclass(frozen=True)
class Texts(Control):
    """A list of texts."""

    names_field: bool = False


@dataclass(frozen=True)
class Number(Control):
    pass


@dataclass(frozen=True)
class Switch(Control):
    pass


@dataclass(frozen=True)
class Choice(Control):
    options: tuple[tuple[Any, Words], ...]
    """(value, label)"""
    open: bool = False
    """Other text may be typed too."""


@dataclass(frozen=True)
class FieldChoice(Control):
    """The name of one of an input's fields."""

    input: int = 0


@dataclass(frozen=True)
class FieldChoices(FieldChoice):
    """An ordered list of such names."""

    most: int | None = None


@dataclass(frozen=True)
class ValueChoice(Control):
    """A value, as text, with suggestions from the field that the setting `of` names (here, or a level up)."""

    of: str


@dataclass(frozen=True)
class ValueChoices(ValueChoice):
    """A list of such values, which can be filled from the data in one go."""


@dataclass(frozen=True)
class Conditions(Control):
    pass


@dataclass(frozen=True)
class Code(Control):
    language: Literal["formula", "sql"]


@dataclass(frozen=True)
class Lines(Control):
    """A list of rows, which can be added, removed and reordered."""

    controls: tuple[Control, ...]
    noun: Words
    """As in “Add metric”."""
    optional: bool = False
    """It starts with no line, and may end with none."""


@dataclass(frozen=True)
class Selection(Control):
    """A list of {field, name}: the input's fields to keep, in order. `name` is left out unless it differs."""


@dataclass(frozen=True)
class DatasetChoice(Control):
    """A reference to a dataset that the user may read."""


@dataclass(frozen=True)
class Folder(Control):
    """A path of folders under Data, such as Sales/Marts."""


@dataclass(frozen=True)
class Comments(Control):
    """A mapping from field names to comments, which replace the inherited ones."""
