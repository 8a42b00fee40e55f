"""An audience: those who meet `when` or are included, less those who are excluded or suppressed."""

from decimal import Decimal
from typing import Annotated, Self

from django.utils.translation import gettext
from pydantic import Field, model_validator

from scheduling.definitions import JobDefinition
from workbench.engine.conditions import Condition
from workbench.engine.definitions import Code, Definition, Name, Reference
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH

HELD_OUT, MEMBER = "holdout", "member"
"""The group of those who are held out, and that of the rest where the split names none."""
_GROUPS = "_groups"


def groups_code(code: str) -> str:
    """That of the dataset which has each member's group, held-out members too."""
    return code + _GROUPS


class IdSet(Definition):
    """Another audience, or a table with the field that holds its IDs."""

    audience: Reference | None = None
    list: Reference | None = None
    field: str | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.audience) == bool(self.list) or bool(self.list) != bool(self.field):
            raise UserError(gettext("Give either an audience, or a list and its ID field."))
        return self

    @property
    def reference(self) -> str:
        return self.audience or self.list or ""


class Group(Definition):
    name: Annotated[Name, Field(min_length=1)]
    percent: float = Field(gt=0, le=100)


class Split(Definition):
    holdout: float = Field(default=0, ge=0, lt=100)
    """The percentage of members who are left alone."""
    groups: list[Group] = Field(default=[], max_length=20)
    """Shares of the rest."""
    seed: Name = ""
    """Left out, it is the audience's code, so that audiences draw independently."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        names = [group.name for group in self.groups]
        if not (self.holdout or names):
            raise UserError(gettext("Give a hold-out, groups, or both."))
        if len({*names, HELD_OUT}) <= len(names):
            raise UserError(
                gettext("Each group needs a name of its own, other than “{held_out}”.").format(
                    held_out=HELD_OUT
                )
            )
        if names and (total := sum(Decimal(str(group.percent)) for group in self.groups)) != 100:
            raise UserError(
                gettext("The groups' percentages add up to {total:g}. Make them add up to 100.").format(
                    total=float(total)
                )
            )
        return self


class HoldBack(Definition):
    """When a result waits for the owner, by its size against the last released one."""

    enabled: bool = True
    min_size: int = Field(default=1000, ge=1)
    shrink: int = Field(default=50, ge=1, le=100)
    grow: int = Field(default=100, ge=1, le=100_000)
    """Both are percentages."""

    def stops(self, before: int, after: int) -> bool:
        share = self.shrink if after < before else self.grow
        return self.enabled and before >= self.min_size and abs(after - before) * 100 >= share * before

    def __str__(self) -> str:
        if not self.enabled:
            return gettext("No result is held back, whatever its size.")
        return gettext(
            "From {size:,} members up, a result that shrinks by {shrink} or grows by {grow} is held back "
            "until the owner confirms it."
        ).format(size=self.min_size, shrink=f"{self.shrink}%", grow=f"{self.grow:,}%")


class AudienceDefinition(JobDefinition):
    entity: Code | None = None
    """Needed only if it names no tag and no audience."""
    when: Condition | None = None
    include: list[IdSet] = Field(default=[], max_length=50)
    exclude: list[IdSet] = Field(default=[], max_length=50)
    split: Split | None = None
    hold_back: HoldBack = HoldBack()

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not (self.when or self.include):
            raise UserError(gettext("Give a condition (when), or an audience or a list to include."))
        if self.split and len(groups_code(self.code)) > NAME_LENGTH:
            raise UserError(
                gettext("With a split, the code has at most {count} characters.").format(
                    count=NAME_LENGTH - len(_GROUPS)
                )
            )
        return self
