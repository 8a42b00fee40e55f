"""What the definitions that are drawn on a canvas share: positions, sticky notes, and a limit."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any

from django.conf import settings
from django.utils.translation import gettext
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from scheduling.definitions import JobDefinition
from workbench.engine.definitions import Definition, Name
from workbench.engine.errors import UserError
from workbench.ui.words import term

STICKY_LENGTH = 1000


def _whole(value: object) -> object:
    return round(value) if isinstance(value, float) and math.isfinite(value) else value


Pixels = Annotated[int, BeforeValidator(_whole)]


class Sticky(Definition):
    id: Annotated[Name, Field(min_length=1)]
    text: str = Field(default="", max_length=STICKY_LENGTH)
    position: tuple[Pixels, Pixels] | None = None
    size: tuple[Pixels, Pixels] | None = None


class DrawnDefinition(JobDefinition):
    nodes: list[Any] = []
    notes: list[Sticky] = []

    @field_validator("nodes", "notes", mode="before")
    @classmethod
    def _within_the_limit(cls, items: object, info: ValidationInfo) -> object:
        if isinstance(items, list) and len(items) > settings.CANVAS_NODES:
            raise UserError(
                gettext(
                    "A canvas has at most {canvas_nodes:,} {field_name}; this has {count:,}. "
                    "Split it in two, with an output of one as an input of the other."
                ).format(
                    canvas_nodes=settings.CANVAS_NODES, field_name=term(info.field_name), count=len(items)
                )
            )
        return items

    @field_validator("nodes", "notes")
    @classmethod
    def _ids_differ(cls, items: Iterable[Any], info: ValidationInfo) -> object:
        for id, count in Counter(item.id for item in items).items():
            if count > 1:
                raise UserError(
                    gettext("{count} {field_name} have the id “{id}”. Give each its own.").format(
                        count=count, field_name=term(info.field_name), id=id
                    )
                )
        return items
