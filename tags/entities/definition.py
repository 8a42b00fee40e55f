"""An entity type's population and suppression rule."""

from typing import Annotated

from django.utils.translation import gettext
from pydantic import AfterValidator, field_serializer

from scheduling.definitions import JobDefinition
from tags.offline.logic import DateField
from workbench.engine.conditions import Condition
from workbench.engine.definitions import Code, Definition, Reference
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH

_PREFIX = "entity__"


def job_code(type_code: str) -> str:
    """Jobs and tables share one namespace, in which a type must not take the name `customer`."""
    return _PREFIX + type_code


def _as_job_code(code: str) -> str:
    if len(prefixed := job_code(code.removeprefix(_PREFIX))) > NAME_LENGTH:
        raise UserError(
            gettext("The code of an entity type has at most {count} characters.").format(
                count=NAME_LENGTH - len(_PREFIX)
            )
        )
    return prefixed


class Population(Definition):
    """Every ID in a field. With `date`, every ID seen up to the business date."""

    dataset: Reference
    field: str
    date: DateField | None = None


class EntityDefinition(JobDefinition):
    """`code` is written as the type's, and held as the job's."""

    code: Annotated[Code, AfterValidator(_as_job_code)]
    population: Population | None = None
    suppress: Condition | None = None
    """An ID is in no audience unless this is known to be false of it."""

    @property
    def type(self) -> str:
        return self.code.removeprefix(_PREFIX)

    @property
    def title(self) -> str:
        return self.name or self.type

    @field_serializer("code")
    def _written(self, _: str) -> str:
        return self.type


def governing(definition: JobDefinition) -> EntityDefinition:
    """That of the entity type which a tag or an audience has pinned, or one that says nothing."""
    pinned = (revision.definition for revision in definition.pins.values())
    return next(pinned, None) or EntityDefinition(kind="entity", code="any")
