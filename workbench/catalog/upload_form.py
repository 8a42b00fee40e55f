"""The page between choosing a file and loading it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.catalog import datasets, intakes, uploads, writing
from workbench.catalog.models import Upload
from workbench.catalog.orders import ADDING, LoadOrder
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH, suggest_code
from workbench.engine.reading.options import ReadOptions
from workbench.engine.types import Field, Type
from workbench.projects import access, codes
from workbench.projects.access import Action
from workbench.ui.forms import CodeField, Form, OpenChoiceField, Picker
from workbench.ui.grid import Rows
from workbench.ui.words import Words

TYPES = (
    "text",
    "integer",
    "decimal(18,2)",
    "decimal(18,4)",
    "decimal(38,10)",
    "float",
    "boolean",
    "date",
    "timestamp",
)
DETECT = ("", _("Detect"))
OPTIONS = (
    "separator",
    "encoding",
    "decimal",
    "date_format",
    "header_row",
    "trim",
    "sheet",
    "totals",
    "units",
)
MATCHES = {"upsert": "key", "partitions": "by"}
"""The picker that goes with a mode."""
_MANY = forms.SelectMultiple({"data-picker": True})
_MARKS = {"\t": "tab", "": "none", ",": "comma", ";": "semicolon", ".": "point", "|": "bar"}
_EDGE = [("", _("Ask")), ("skip", _("Leave it out")), ("keep", _("Load it as a row"))]
_ASKED = re.compile(r" \(--(totals|units|again|by|sheet)\b[^)]*\)")
_FLAG = re.compile(r"\(--(type|null|encoding|decimal|date-format|header-row)\b[^)]*\)")


def _offered(*values: str) -> list[tuple[str, Words]]:
    return [DETECT, *((value, value) for value in values)]


@dataclass(frozen=True)
class ColumnControls:
    name: str
    type: forms.BoundField
    partition: forms.BoundField
    examples: list[str]


class UploadForm(Form):
    """Checks the destination only when `loading`: a file can be inspected before that is settled."""

    merging_modes = tuple(MATCHES)
    destination = forms.ChoiceField(
        label=_("Destination"), choices=[("new", _("A new table")), ("existing", _("An existing table"))]
    )
    name = forms.CharField(label=_("Table name"), max_length=NAME_LENGTH, required=False)
    code = CodeField(label=_("Table code"), required=False)
    table = forms.ChoiceField(label=_("Table"), required=False, widget=Picker)
    mode = forms.ChoiceField(
        label=_("Its present rows"),
        required=False,
        choices=[
            ("replace", _("Replace them with the file's")),
            ("append", _("Keep them, and append the file's")),
            ("upsert", _("Update those with the same key, and add the rest")),
            ("partitions", _("Replace only the dates or partitions that the file has")),
        ],
    )
    key = forms.MultipleChoiceField(label=_("Key fields"), required=False, widget=_MANY)
    by = forms.MultipleChoiceField(label=_("Date or partition fields"), required=False, widget=_MANY)
    again = forms.BooleanField(required=False, widget=forms.HiddenInput)
    sheet = OpenChoiceField(label=_("Sheet"), required=False, widget=forms.Select)
    totals = forms.ChoiceField(label=_("Totals and subtotals"), required=False, choices=_EDGE)
    units = forms.ChoiceField(label=_("A first row of units"), required=False, choices=_EDGE)
    separator = OpenChoiceField(label=_("Separator"), required=False, choices=_offered(",", ";", "tab", "|"))
    encoding = OpenChoiceField(
        label=_("Encoding"),
        required=False,
        choices=_offered("utf-8", "utf-16", "gb18030", "cp1252", "cp1251", "cp1250"),
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark"), required=False, choices=[DETECT, (".", "1234.5"), (",", "1234,5")]
    )
    date_format = OpenChoiceField(
        label=_("Date format"), required=False, choices=_offered("yyyy-mm-dd", "dd/mm/yyyy", "mm/dd/yyyy")
    )
    header_row = forms.IntegerField(label=_("Header line"), required=False, min_value=1)
    nulls = forms.CharField(
        label=_("Texts that mean NULL"), required=False, help_text=_("Separate them with commas.")
    )
    trim = forms.BooleanField(label=_("Trim spaces around cells"), required=False)

    def __init__(self, data: QueryDict | None, upload: Upload, loading: bool = False) -> None:
        self.upload, self.loading = upload, loading
        self.order = LoadOrder.parse(upload.order)
        self.schema: list[list[str]] = upload.inspection.get("schema", [])
        self.tables, self.stem = uploads.writable_tables(upload), uploads.stem_of(upload)
        self.meant = uploads.meant_table(upload, self.order)
        super().__init__(data, initial=self._initial())
        self.offer("table", [("", ""), *((code, table.name) for code, table in self.tables.items())])
        self.offer("sheet", _offered(*upload.inspection.get("sheets", ())))
        posted = self.tables.get(data.get("table", "")) if data else None
        tables = filter(None, (posted, self.meant))
        names = dict.fromkeys(field.name for table in tables for field in table.fields)
        for picker in MATCHES.values():
            self.offer(picker, ((name, name) for name in names))
        self._show_detected()
        self._add_column_fields()

    def _show_detected(self) -> None:
        for name, value in self.upload.inspection.get("detected", {}).items():
            if getattr(self.order.options, name) is None:
                shown, field = _MARKS.get(value, value), self.fields[name]
                if isinstance(field, forms.ChoiceField):
                    self.offer(
                        name,
                        [
                            ("", gettext("Detected: {shown}").format(shown=shown)),
                            *list(field.widget.choices)[1:],
                        ],
                    )
                else:
                    field.widget.attrs["placeholder"] = gettext("Detected: {shown}").format(shown=shown)

    def _initial_matches(self) -> dict[str, list[str]]:
        if not self.meant:
            return {}
        matches = {"key": self.meant.primary_key, "by": self.meant.partition_by}
        for order in (intakes.last_order(self.meant), self.order):
            if order.mode in MATCHES and order.match:
                matches[MATCHES[order.mode]] = order.match
        return matches

    def _initial(self) -> dict[str, Any]:
        order, stem, existing = self.order, self.stem, self.meant
        free_code = codes.first_free(suggest_code(stem, "table"), codes.taken_codes(self.upload.project))
        return {
            **{name: getattr(order.options, name) for name in OPTIONS},
            "separator": "tab" if order.options.separator == "\t" else order.options.separator,
            "nulls": ", ".join(order.options.nulls),
            "destination": "existing" if existing else "new",
            "name": order.name or stem,
            "code": free_code if existing else order.code or free_code,
            "table": existing.code if existing else suggest_code(stem, ""),
            "mode": order.mode,
            "again": order.again,
            **self._initial_matches(),
        }

    def _add_column_fields(self) -> None:
        partition_by = self.order.partition_by
        if partition_by is None:
            partition_by = self.meant.partition_by if self.meant else []
        types = {name.casefold(): type for name, type in self.order.options.types.items()}
        for at, (name, type) in enumerate(self.schema):
            chosen = types.get(name.casefold(), "")
            others = [
                (other, other)
                for other in dict.fromkeys([*TYPES, chosen])
                if other and (chosen or other != type)
            ]
            choices = [DETECT if chosen else ("", type), *others]
            self.fields[f"type_{at}"] = forms.ChoiceField(choices=choices, required=False, initial=chosen)
            self.fields[f"partition_{at}"] = forms.BooleanField(required=False, initial=name in partition_by)

    def columns(self) -> Iterator[ColumnControls]:
        for at, (name, _type) in enumerate(self.schema):
            examples = dict.fromkeys(row[at] for row in self.upload.inspection["sample"] if row[at])
            yield ColumnControls(name, self[f"type_{at}"], self[f"partition_{at}"], list(examples))

    def sample(self) -> Rows:
        return _rows(self.upload.inspection)

    def removed(self) -> Rows:
        return _rows(self.upload.inspection["changes"])

    @property
    def stored_rows(self) -> int | None:
        """Someone who may only write a table does not learn its size."""
        if not self.meant or not access.can(self.upload.user, Action.READ, self.meant):
            return None
        version = writing.current_version(self.meant)
        return version.rows if version else 0

    @property
    def is_remembered(self) -> bool:
        options = self.order.options.dump()
        return bool(options and self.meant and intakes.last_order(self.meant).options.dump() == options)

    @property
    def refusal(self) -> str:
        """The reader's error, with this page's controls in place of the command line's options."""
        return _FLAG.sub(lambda flag: f"({self._control_for(flag[1])})", _ASKED.sub("", self.upload.error))

    def _control_for(self, flag: str) -> str:
        if flag == "type":
            return gettext("“Type”, beside the field")
        name = "nulls" if flag == "null" else flag.replace("-", "_")
        return gettext("“{label}”, under Reading options").format(label=self[name].label)

    @property
    def has_options(self) -> bool:
        return bool(self.order.options.dump().keys() - {"types", "sheet"}) or any(
            map(self.has_error, OPTIONS)
        )

    def clean(self) -> None:
        is_new = self.cleaned_data.get("destination") == "new"
        unused = [name for mode, name in MATCHES.items() if is_new or mode != self.cleaned_data.get("mode")]
        for hidden in (*unused, *(("table", "mode") if is_new else ("name", "code"))):
            self.errors.pop(hidden, None)
        if self.loading and is_new:
            self._check_new_code()
        elif self.loading:
            self._check_existing()
        if not self.errors:
            with self.catching():
                again = self.cleaned_data["again"]
                self.order = LoadOrder(options=self._options(), again=again, **self._destination())
                table = None if is_new else self.tables.get(self.order.code)
                # With Load, the file is read as the page has shown it.
                if table and table != self.meant and not self.loading:
                    self.order = uploads.remembered(self.order, table)

    def _options(self) -> ReadOptions:
        data = self.cleaned_data
        options = {name: data[name] for name in OPTIONS if data[name] not in ("", None)}
        options["nulls"] = [text.strip() for text in data["nulls"].split(",") if text.strip()]
        # Another separator, header, encoding or sheet gives other column names.
        reread = ReadOptions.parse(options)
        if all(
            getattr(reread, key) == getattr(self.order.options, key)
            for key in ("separator", "header_row", "encoding", "sheet")
        ):
            options["types"] = {
                name: type for at, (name, _type) in enumerate(self.schema) if (type := data[f"type_{at}"])
            }
        return ReadOptions.parse(options)

    def _destination(self) -> dict[str, Any]:
        data = self.cleaned_data
        marked = [name for at, (name, _type) in enumerate(self.schema) if data[f"partition_{at}"]]
        if data["destination"] == "new":
            return {"mode": "new", "code": data["code"], "name": data["name"], "partition_by": marked}
        code, mode = data["table"], data["mode"] or None
        # Unmarked boxes unpartition a table only if they were shown for that table.
        shown_for_it = self.meant is not None and self.meant.code == code and bool(self.schema)
        return {
            "mode": mode,
            "code": code,
            "partition_by": marked if mode not in ADDING and (marked or shown_for_it) else None,
            "match": data[MATCHES[mode]] if mode in MATCHES else [],
        }

    def _check_new_code(self) -> None:
        if (code := self.cleaned_data.get("code")) is None:
            return
        try:
            codes.check_free(self.upload.project, code)
        except UserError as error:
            self.add_error("code", str(error) if code else gettext("Enter a code."))

    def _check_existing(self) -> None:
        if self.cleaned_data.get("table") == "":
            self.add_error("table", gettext("Choose the table."))
        if self.cleaned_data.get("mode") == "":
            self.add_error("mode", gettext("Choose what happens to its present rows."))
        picker = MATCHES.get(self.cleaned_data.get("mode", ""))
        if picker and self.cleaned_data.get(picker) == []:
            self.add_error(picker, gettext("Choose at least one field."))


def _rows(shown: dict[str, Any]) -> Rows:
    fields = (Field(name, Type.parse(type)) for name, type in shown["schema"])
    return Rows.from_texts([datasets.heading(field, datasets.Note()) for field in fields], shown["sample"])
