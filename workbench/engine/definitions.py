"""The base of every typed definition, and its validation errors as findings."""

import difflib
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from workbench.engine.errors import Finding, Invalid
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH, check_code, check_reference
from workbench.engine.words import gettext

Code = Annotated[str, AfterValidator(check_code)]
Reference = Annotated[str, AfterValidator(check_reference)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=NAME_LENGTH)]
Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=DESCRIPTION_LENGTH)]


class Definition(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, serialize_by_alias=True
    )

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Invalid(_finding(detail, cls) for detail in error.errors()) from None

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def same_as(self, other: "Definition") -> bool:
        """Unlike ==, this sees the order of a mapping, such as a node's formulas."""
        return repr(self.dump()) == repr(other.dump())


def natural(text: str) -> int | float | str:
    """The number that `text` spells, if that number is written back as the very same text."""
    if re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]{1,30})?", text):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text


def _finding(detail: Mapping[str, Any], model: type[BaseModel]) -> Finding:
    # Branches of unions are tagged `<like this>`, so that they can be told from the user's keys.
    place = tuple(key for key in detail["loc"] if not str(key).startswith("<"))
    given = detail["input"]
    match detail["type"]:
        case "extra_forbidden":
            close = difflib.get_close_matches(
                str(place[-1]), model.model_fields if len(place) == 1 else [], 1
            )
            message = gettext("The key “{place}” is unknown.").format(place=place[-1]) + (
                " " + gettext("Did you mean “{name}”?").format(name=close[0]) if close else ""
            )
        case "missing":
            message = gettext("This is required.")
        case "value_error":
            message = str(detail["ctx"]["error"])
        case "string_too_long":
            message = gettext("Use at most {max_length:,} characters; this has {count:,}.").format(
                max_length=detail["ctx"]["max_length"], count=len(str(given))
            )
        case "model_type":
            message = gettext("This should be a mapping of keys to values.")
        case _:
            shown = "" if isinstance(given, dict | list) else f", not “{str(given)[:80]}”"
            message = f"{detail['msg']}{shown}."
    return Finding(place, message)
