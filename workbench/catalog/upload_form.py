"""The page between choosing a file and loading it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from workbench.catalog import datasets
from workbench.catalog.models import Dataset, Upload
from workbench.catalog.orders import LoadOrder
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH, suggest_code
from workbench.engine.reading.options import ReadOptions
from workbench.engine.types import Field, Type
from workbench.projects import access, codes
from workbench.projects.access import Action
from workbench.ui.forms import CodeField, Form, OpenChoiceField, Picker
from workbench.ui.grid import Rows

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
DETECT = ("", "Detect")
OPTIONS = ("separator", "encoding", "decimal", "date_format", "header_row", "trim")
_FLAG = re.compile(r"\(--(type|null|encoding|decimal|date-format|header-row)\b[^)]*\)")


def _offered(*values: str) -> list[tuple[str, str]]:
    return [DETECT, *((value, value) for value in values)]


@dataclass(frozen=True)
class ColumnControls:
    name: str
    type: forms.BoundField
    partition: forms.BoundField
    examples: list[str]


class UploadForm(Form):
    """Checks the destination only when `loading`: a file can be inspected before that is settled."""

    destination = forms.ChoiceField(choices=[("new", "A new table"), ("existing", "An existing table")])
    name = forms.CharField(label="Table name", max_length=NAME_LENGTH, required=False)
    code = CodeField(label="Table code", required=False)
    table = forms.ChoiceField(required=False, widget=Picker)
    mode = forms.ChoiceField(
        label="Its present rows",
        required=False,
        choices=[("replace", "Replace them with the file's"), ("append", "Keep them, and append the file's")],
    )
    separator = OpenChoiceField(required=False, choices=_offered(",", ";", "tab", "|"))
    encoding = OpenChoiceField(
        required=False, choices=_offered("utf-8", "utf-16", "gb18030", "cp1252", "cp1251", "cp1250")
    )
    decimal = forms.ChoiceField(
        label="Decimal mark", required=False, choices=[DETECT, (".", "1234.5"), (",", "1234,5")]
    )
    date_format = OpenChoiceField(required=False, choices=_offered("yyyy-mm-dd", "dd/mm/yyyy", "mm/dd/yyyy"))
    header_row = forms.IntegerField(label="Header line", required=False, min_value=1)
    nulls = forms.CharField(
        label="Texts that mean NULL", required=False, help_text="Separate them with commas."
    )
    trim = forms.BooleanField(label="Trim spaces around cells", required=False)

    def __init__(self, data: QueryDict | None, upload: Upload, loading: bool = False) -> None:
        self.upload, self.loading = upload, loading
        self.order = LoadOrder.parse(upload.order)
        self.schema: list[list[str]] = upload.inspection.get("schema", [])
        loaded = upload.project.datasets.filter(derived=False).order_by("name")
        self.tables = {table.code: table for table in access.restrict(loaded, upload.user, Action.WRITE)}
        self.stem = upload.filename.split(".")[0][:NAME_LENGTH]
        self.meant = self._meant_table()
        super().__init__(data, initial=self._initial())
        self.offer("table", [("", ""), *((code, table.name) for code, table in self.tables.items())])
        self._add_column_fields()

    def _meant_table(self) -> Dataset | None:
        """The one that was chosen, or else the one that the file is named after."""
        if self.order.mode == "new":
            return None
        if self.order.code:
            return self.tables.get(self.order.code)
        namesakes = (table for table in self.tables.values() if table.name == self.stem)
        return next(namesakes, None) or self.tables.get(suggest_code(self.stem, ""))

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
        }

    def _add_column_fields(self) -> None:
        partition_by = self.order.partition_by
        if partition_by is None:
            partition_by = self.meant.partition_by if self.meant else []
        for at, (name, type) in enumerate(self.schema):
            chosen = self.order.options.types.get(name, "")
            others = [
                (other, other)
                for other in dict.fromkeys([*TYPES, chosen])
                if other and (chosen or other != type)
            ]
            choices = [DETECT if chosen else ("", type), *others]
            self.fields[f"type_{at}"] = forms.ChoiceField(choices=choices, required=False, initial=chosen)
            self.fields[f"partition_{at}"] = forms.BooleanField(required=False, initial=name in partition_by)

    def columns(self) -> Iterator[ColumnControls]:
        for at, (name, _) in enumerate(self.schema):
            examples = dict.fromkeys(row[at] for row in self.upload.inspection["sample"] if row[at])
            yield ColumnControls(name, self[f"type_{at}"], self[f"partition_{at}"], list(examples))

    def sample(self) -> Rows:
        headings = [
            datasets.heading(Field(name, Type.parse(type)), datasets.Note()) for name, type in self.schema
        ]
        return Rows.from_texts(headings, self.upload.inspection["sample"])

    @property
    def refusal(self) -> str:
        """The reader's error, with this page's controls in place of the command line's options."""
        return _FLAG.sub(lambda flag: f"({self._control_for(flag[1])})", self.upload.error)

    def _control_for(self, flag: str) -> str:
        if flag == "type":
            return "“Type”, beside the field"
        name = "nulls" if flag == "null" else flag.replace("-", "_")
        return f"“{self[name].label}”, under Reading options"

    @property
    def has_options(self) -> bool:
        return bool(self.order.options.dump().keys() - {"types"}) or any(map(self.has_error, OPTIONS))

    def clean(self) -> None:
        is_new = self.cleaned_data.get("destination") == "new"
        for hidden in ("table", "mode") if is_new else ("name", "code"):
            self.errors.pop(hidden, None)
        if self.loading and is_new:
            self._check_new_code()
        elif self.loading:
            self._check_existing()
        if not self.errors:
            with self.catching():
                self.order = LoadOrder(options=self._options(), **self._destination())

    def _options(self) -> ReadOptions:
        data = self.cleaned_data
        options = {name: data[name] for name in OPTIONS if data[name] not in ("", None)}
        options["nulls"] = [text.strip() for text in data["nulls"].split(",") if text.strip()]
        # Another separator, header or encoding gives other column names.
        reread = ReadOptions.parse(options)
        if all(
            getattr(reread, key) == getattr(self.order.options, key)
            for key in ("separator", "header_row", "encoding")
        ):
            options["types"] = {
                name: type for at, (name, _) in enumerate(self.schema) if (type := data[f"type_{at}"])
            }
        return ReadOptions.parse(options)

    def _destination(self) -> dict[str, Any]:
        data = self.cleaned_data
        marked = [name for at, (name, _) in enumerate(self.schema) if data[f"partition_{at}"]]
        if data["destination"] == "new":
            return {"mode": "new", "code": data["code"], "name": data["name"], "partition_by": marked}
        code, mode = data["table"], data["mode"] or None
        # Unmarked boxes unpartition a table only if they were shown for that table.
        shown_for_it = self.meant is not None and self.meant.code == code and bool(self.schema)
        return {
            "mode": mode,
            "code": code,
            "partition_by": marked if mode != "append" and (marked or shown_for_it) else None,
        }

    def _check_new_code(self) -> None:
        if (code := self.cleaned_data.get("code")) is None:
            return
        try:
            codes.check_free(self.upload.project, code)
        except UserError as error:
            self.add_error("code", str(error) if code else "Enter a code.")

    def _check_existing(self) -> None:
        if self.cleaned_data.get("table") == "":
            self.add_error("table", "Choose the table.")
        if self.cleaned_data.get("mode") == "":
            self.add_error("mode", "Choose whether to replace or to append.")
