from typing import Annotated, Literal

from django.utils.translation import gettext
from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag, model_validator

from scheduling.workflows.nodes import NodeSettings
from workbench.catalog.folders import check_path
from workbench.engine.conditions import Condition
from workbench.engine.definitions import Code, Definition, Name, Reference
from workbench.engine.errors import UserError


def _empty_is_none(rule: object) -> object:
    return None if rule in ({}, [], "", {"all": []}, {"any": []}) else rule


Rule = Annotated[Condition | None, BeforeValidator(_empty_is_none)]


class InputChange(Definition):
    dataset: Reference | None = None
    fields: dict[str, str | None] = {}
    """For a field of the ETL's own input, the one here that stands for it. Null leaves it out."""
    filter: Rule = None
    """On the fields of the dataset that is read."""


class Replacement(Definition):
    dataset: Reference
    new: bool = False
    """It is to be registered, so a dataset that has this code already is not the one that is meant."""
    name: Name = ""
    folder: Annotated[str, AfterValidator(check_path)] = ""
    key: list[str] | None = None
    """Left out, the dataset's own."""
    mode: Literal["full", "incremental"] = "incremental"
    clean: Rule = None
    fields: dict[str, str | None] = {}
    """For a field of the output, the one that it goes to, unless that has its name. Null ignores it."""
    empty: list[str] = []
    """The dataset's fields that get NULL."""

    @model_validator(mode="before")
    @classmethod
    def _named(cls, data: object) -> object:
        if not (isinstance(data, dict) and data.get("dataset")):
            raise UserError(gettext("Name the dataset that takes the output's place."))
        return data


Settlement = Annotated[
    Annotated[Literal["own", "skip"], Tag("<word>")] | Annotated[Replacement, Tag("<replacement>")],
    Discriminator(lambda data: "<word>" if isinstance(data, str) else "<replacement>"),
]


class EtlSettings(NodeSettings):
    etl: Code
    inputs: dict[str, InputChange] = {}
    outputs: dict[str, Settlement] = {}
    accept_frozen: bool = False
