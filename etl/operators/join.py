from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from django.utils.translation import gettext, gettext_lazy, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Choice, FieldChoice, Lines
from etl.operators.findings import each, refusal
from etl.operators.matching import match_counts
from etl.operators.parsing import Filled
from etl.operators.slots import Slot, build, pick, rebuild, slots_of
from etl.operators.widening import common_type
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError
from workbench.engine.expressions import Column
from workbench.engine.plan import Join
from workbench.engine.rowwise import call, try_cast

_KINDS = (
    ("inner", _("Inner: only rows that match")),
    ("left", _("Left: all left rows")),
    ("right", _("Right: all right rows")),
    ("full", _("Full: all rows of both")),
    ("semi", _("Semi: left rows that have a match")),
    ("anti", _("Anti: left rows that have none")),
)
_FACES = {
    "inner": gettext_lazy("Inner on {keys}"),
    "left": gettext_lazy("Left on {keys}"),
    "right": gettext_lazy("Right on {keys}"),
    "full": gettext_lazy("Full on {keys}"),
    "semi": gettext_lazy("Semi on {keys}"),
    "anti": gettext_lazy("Anti on {keys}"),
}


class JoinSettings(Definition):
    how: Literal["inner", "left", "right", "full", "semi", "anti"] = "inner"
    keys: list[tuple[Filled, Filled]] = Field(min_length=1)

    @property
    def shared_keys(self) -> dict[str, str]:
        """Left to right, the keys that are named alike, and so appear once."""
        return {left: right for left, right in self.keys if left.casefold() == right.casefold()}

    def right_names(self, left: Sequence[str], right: Sequence[str]) -> dict[str, str]:
        """What the result calls each of the right fields that it has."""
        if self.how in ("semi", "anti"):
            return {}
        taken, shared = {name.casefold() for name in left}, self.shared_keys.values()
        return {
            name: f"{name}_right" if name.casefold() in taken else name
            for name in right
            if name not in shared
        }


class JoinTables(Operator[JoinSettings]):
    name = "join"
    label = _("Join")
    group = "Combine"
    icon = "layers-intersect"
    help = _("Matches the rows of two inputs by their keys.")
    ports = (pgettext_lazy("side", "Left"), pgettext_lazy("side", "Right"))
    settings = JoinSettings
    controls = (
        Choice("how", _("Kind of join"), _KINDS, default="inner"),
        Lines(
            "keys",
            pgettext_lazy("join", "Keys"),
            (FieldChoice(0, _("Left field")), FieldChoice(1, _("Right field"), input=1)),
            _("pair of keys"),
            help=_("Rows match where all pairs are equal. NULL matches nothing."),
        ),
    )

    def lower(self, settings: JoinSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        # Both sides may come from one node, so the right gets columns of its own.
        left, right = inputs[0], rebuild(inputs[1], slots_of(inputs[1]).values())
        keys = tuple(each("keys", settings.keys, lambda pair: _key(left, right, *pair)))
        plan = Join(left.relation.plan, right.relation.plan, settings.how, keys)
        slots, others = slots_of(left), slots_of(right)
        for name, other in settings.shared_keys.items():
            slots[name] = _shared_key(settings.how, slots[name], others[other])
        names = settings.right_names(left.relation.names, right.relation.names)
        _refuse_taken_names(names, [*slots, *others])
        added = [replace(others[name], name=new) for name, new in names.items()]
        return build(plan, [*slots.values(), *added], False, (match_counts(plan),))

    def summary(self, settings: JoinSettings) -> str:
        keys = listed(left if left == right else f"{left} = {right}" for left, right in settings.keys)
        return _FACES[settings.how].format(keys=keys)


def _key(left: Table, right: Table, left_name: str, right_name: str) -> tuple[Column, Column]:
    one, other = pick(left, left_name, 0), pick(right, right_name, 1)
    if one.type != other.type and not (one.type.is_number and other.type.is_number):
        raise UserError(
            gettext(
                "{left_name} is {one_type} and {right_name} is {other_type}, so they cannot be matched. "
                "Use Change type on one of them first."
            ).format(left_name=left_name, one_type=one.type, right_name=right_name, other_type=other.type)
        )
    return one, other


def _shared_key(how: str, left: Slot, right: Slot) -> Slot:
    if not left.note and right.note:
        left = replace(right.holding(left.value), name=left.name)
    if how == "right":
        return left.holding(right.value)
    if how != "full":
        return left
    if not (type := common_type([left.value.type, right.value.type])):
        raise refusal(
            gettext(
                "{name} is {left} on the left and {right} on the right, and no type holds both exactly. "
                "Use Change type on one of them first."
            ).format(name=left.name, left=left.value.type, right=right.value.type),
            "keys",
        )
    return left.holding(call("coalesce", type, try_cast(left.value, type), try_cast(right.value, type)))


def _refuse_taken_names(names: dict[str, str], existing: list[str]) -> None:
    taken = {name.casefold() for name in existing}
    for name, new in names.items():
        if new != name and new.casefold() in taken:
            raise refusal(
                gettext(
                    "Both sides have a field “{name}”, and “{new}” is taken too. "
                    "Rename or remove one of them with Select fields first."
                ).format(name=name, new=new)
            )
