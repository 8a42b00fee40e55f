"""The rules for codes and names."""

import re

from workbench.engine.errors import UserError
from workbench.engine.words import gettext

NAME_LENGTH = 64
DESCRIPTION_LENGTH = 1000


def check_code(code: str) -> str:
    if len(code) > NAME_LENGTH:
        raise UserError(
            gettext("A code has at most {name_length} characters; “{code}” has {count}.").format(
                name_length=NAME_LENGTH, code=code[:80], count=len(code)
            )
        )
    if not re.fullmatch(r"[a-z][a-z0-9_]*", code):
        raise UserError(
            gettext(
                "“{code}” is not a code. Start with a lowercase letter, and use only lowercase letters, "
                "digits and underscores."
            ).format(code=code)
        )
    return code


def check_reference(reference: str) -> str:
    """A code in the same project, or `project.code`."""
    for code in reference.split(".", 1):
        check_code(code)
    return reference


def suggest_code(name: str, fallback: str) -> str:
    words = re.findall(r"[a-z0-9]+", name.lower())
    return re.sub(r"^[0-9_]+", "", "_".join(words))[: NAME_LENGTH - 4] or fallback
