"""A canvas as it is saved: its nodes, the lines between them, and its sticky notes."""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

from django.conf import settings as site
from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from etl.operators import OPERATORS
from etl.operators.parsing import parse_settings
from scheduling.definitions import JobDefinition
from workbench.engine.definitions import Code, Definition, Name
from workbench.engine.errors import Invalid, UserError

_NODE_KEYS = ("id", "op", "from", "label", "position")
STICKY_LENGTH = 1000


def _whole(value: object) -> object:
    return round(value) if isinstance(value, float) and math.isfinite(value) else value


Pixels = Annotated[int, BeforeValidator(_whole)]


class Node(Definition):
    """Further keys are the operator's settings: normalised if valid, and else kept as they are."""

    model_config = ConfigDict(extra="allow")

    id: Code
    op: str
    inputs: list[str | None] = Field(default=[], alias="from")
    """By port. One that is not connected, before one that is, is None."""
    label: Name = ""
    position: tuple[Pixels, Pixels] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def with_settings(self, settings: dict[str, Any]) -> "Node":
        return Node.parse(self.model_dump(include=set(Node.model_fields)) | settings)

    @model_validator(mode="before")
    @classmethod
    def _normalise_settings(cls, data: object) -> object:
        if isinstance(data, dict) and (operator := OPERATORS.get(str(data.get("op")))):
            with suppress(Invalid):
                settings = parse_settings(operator, {key: data[key] for key in data if key not in _NODE_KEYS})
                return {key: data[key] for key in data if key in _NODE_KEYS} | settings.dump()
        return data

    @field_validator("op")
    @classmethod
    def _known(cls, op: str) -> str:
        if op not in OPERATORS:
            raise UserError(f"“{op[:80]}” is not an operator. Use one of: {', '.join(OPERATORS)}.")
        return op

    @field_validator("inputs")
    @classmethod
    def _end_at_the_last_line(cls, inputs: list[str | None]) -> list[str | None]:
        return inputs[: max((port + 1 for port, id in enumerate(inputs) if id is not None), default=0)]


class Sticky(Definition):
    id: Annotated[Name, Field(min_length=1)]
    text: str = Field(default="", max_length=STICKY_LENGTH)
    position: tuple[Pixels, Pixels] | None = None
    size: tuple[Pixels, Pixels] | None = None


class CanvasDefinition(JobDefinition):
    nodes: list[Node] = []
    notes: list[Sticky] = []

    @field_validator("nodes", "notes", mode="before")
    @classmethod
    def _within_the_limit(cls, items: object, info: ValidationInfo) -> object:
        if isinstance(items, list) and len(items) > site.CANVAS_NODES:
            raise UserError(
                f"A canvas has at most {site.CANVAS_NODES:,} {info.field_name}; this has {len(items):,}. "
                "Split it in two, with an output of one as an input of the other."
            )
        return items

    @field_validator("nodes", "notes")
    @classmethod
    def _ids_differ(cls, items: Iterable[Node | Sticky], info: ValidationInfo) -> object:
        for id, count in Counter(item.id for item in items).items():
            if count > 1:
                raise UserError(f"{count} {info.field_name} have the id “{id}”. Give each its own.")
        return items
