"""A canvas as it is saved: its nodes, the lines between them, and its sticky notes."""

from contextlib import suppress
from typing import Any

from django.utils.translation import gettext
from pydantic import ConfigDict, Field, field_validator, model_validator

from etl.operators import OPERATORS
from etl.operators.parsing import parse_settings
from scheduling.drawn.definition import DrawnDefinition, Pixels
from workbench.engine.definitions import Code, Definition, Name
from workbench.engine.errors import Invalid, UserError
from workbench.engine.language.tokens import names_called

_NODE_KEYS = ("id", "op", "from", "label", "position")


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

    @property
    def calls(self) -> list[str]:
        """The names that its formulas or SQL call. The project functions are among them."""
        texts = (text for text in OPERATORS[self.op].written(self.settings) if isinstance(text, str))
        return [name for text in texts for name in names_called(text)]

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
            raise UserError(
                gettext("“{op}” is not an operator. Use one of: {operators}.").format(
                    op=op[:80], operators=", ".join(OPERATORS)
                )
            )
        return op

    @field_validator("inputs")
    @classmethod
    def _end_at_the_last_line(cls, inputs: list[str | None]) -> list[str | None]:
        return inputs[: max((port + 1 for port, id in enumerate(inputs) if id is not None), default=0)]


class CanvasDefinition(DrawnDefinition):
    nodes: list[Node] = []
