"""An offline dataset's Processing Logic, as the form and YAML both state it."""

import re
from typing import Annotated

from django.utils.translation import gettext
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from tags.offline.windows import Window
from workbench.engine.conditions import Condition
from workbench.engine.dateformats import DateFormat
from workbench.engine.definitions import Code, Definition, Name, Reference
from workbench.engine.errors import UserError
from workbench.engine.plan import BASIC_FUNCTIONS, Function

MAX_METRICS = 200
METRIC_DESCRIPTION_LENGTH = 128


def _check_metric_name(name: str) -> str:
    if not re.fullmatch(r"\w+", name):
        raise UserError(
            gettext("“{name}” is not a metric name. Use letters, Chinese, digits and underscores.").format(
                name=name
            )
        )
    return name


def _check_function(function: object) -> object:
    if function not in BASIC_FUNCTIONS:
        raise UserError(
            gettext("“{function}” is not a function. Choose one of {basic_functions}.").format(
                function=function, basic_functions=", ".join(BASIC_FUNCTIONS)
            )
        )
    return function


def _check_associations(wanted: object) -> object:
    if isinstance(wanted, bool) or (isinstance(wanted, list) and all(isinstance(n, str) for n in wanted)):
        return wanted or False
    raise UserError("This is true, false, or a list of the names of associations.")


class Metric(Definition):
    name: Annotated[Name, AfterValidator(_check_metric_name)]
    function: Annotated[Function, BeforeValidator(_check_function)]
    field: str
    window: Window = "all"
    description: Annotated[str, StringConstraints(max_length=METRIC_DESCRIPTION_LENGTH)] = ""
    lookup: Code | None = None


class DateField(Definition):
    field: str
    format: Annotated[str, AfterValidator(lambda spelled: DateFormat.parse(spelled).spelled)] | None = None


class Entity(Definition):
    type: Code
    field: str


class Logic(Definition):
    source: Reference
    associations: Annotated[bool | list[str], BeforeValidator(_check_associations)] = False
    """Those of a logical table whose fields it may use: all, or by name."""
    date: DateField | None = None
    entity: Entity
    filter: Condition | None = None
    metrics: list[Metric] = Field(min_length=1, max_length=MAX_METRICS)
