"""The job kinds. Each app registers its own when it is ready."""

from typing import TYPE_CHECKING, Any

from workbench.engine.errors import UserError

if TYPE_CHECKING:
    from scheduling.kinds import JobKind

KINDS: dict[str, "JobKind[Any]"] = {}


def register(*kinds: "JobKind[Any]") -> None:
    KINDS.update({kind.name: kind for kind in kinds})


def kind(name: object) -> "JobKind[Any]":
    if not isinstance(name, str) or name not in KINDS:
        raise UserError(
            f"“{name}” is not a kind. Use one of {', '.join(sorted([*KINDS, 'lookup', 'checks']))}."
        )
    return KINDS[name]
