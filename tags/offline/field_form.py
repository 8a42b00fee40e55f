"""One row for each field of a mapped table or of a query's result."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from tags.offline.definitions import Chosen
from workbench.catalog import lookups
from workbench.catalog.models import LookupTable
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.engine.types import Type
from workbench.ui.forms import Form

_KEYS = ("field", "use", "name", "description", "lookup")
Said = dict[str, Any]


class FieldForm(Form):
    field = forms.CharField(widget=forms.HiddenInput, strip=False)
    use = forms.BooleanField(label=pgettext_lazy("field", "Use"), required=False)
    name = forms.CharField(label=_("Name in the result"), max_length=NAME_LENGTH, required=False)
    description = forms.CharField(label=_("Description"), max_length=DESCRIPTION_LENGTH, required=False)
    lookup = forms.ChoiceField(label=_("Lookup table"), required=False)

    def __init__(
        self, at: int, said: Said, type: Type | None, tables: Sequence[LookupTable], validate: bool
    ) -> None:
        """A field that is not there has no `type`."""
        super().__init__(_prefixed(at, said) if validate else None, initial=said, prefix=f"f{at}")
        self.type = type
        fitting = (t for t in tables if t.code == said.get("lookup") or (type and lookups.fits(t, type)))
        self.lookups = {table.code: table.name for table in fitting}
        if said.get("lookup"):
            self.lookups.setdefault(said["lookup"], said["lookup"])
        self.offer("lookup", [("", gettext("As in its source")), *self.lookups.items()])

    def chosen(self) -> Said:
        keys = ("name", "description", "lookup")
        said = {key: self.cleaned_data[key] for key in keys if self.cleaned_data.get(key)}
        return {"field": self.initial["field"], **said}


def spell_fields(fields: Sequence[Chosen]) -> dict[str, Any]:
    rows = (_prefixed(at, each.dump() | {"use": "on"}) for at, each in enumerate(fields))
    return {key: value for row in rows for key, value in row.items()}


def posted_fields(values: dict[str, Any]) -> dict[str, Said]:
    """By field, in the order of the rows."""
    prefixes = (found[1] for key in values if (found := re.fullmatch(r"(f[0-9]+)-field", key)))
    rows = ({key: values.get(f"{prefix}-{key}", "") for key in _KEYS} for prefix in prefixes)
    return {row["field"]: row for row in rows}


def without_fields(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not re.match(r"f[0-9]+-", key)}


def _prefixed(at: int, said: Said) -> dict[str, Any]:
    return {f"f{at}-{key}": value for key, value in said.items()}
