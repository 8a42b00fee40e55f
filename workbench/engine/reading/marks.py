"""Settles the one decimal mark of a file."""

from collections.abc import Sequence

from workbench.engine.reading.notation import Cell
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.report import quoted
from workbench.engine.reading.survey import Survey

_CHOICES = ((".", "A decimal point, as in 1,234.5"), (",", "A decimal comma, as in 1.234,5"))
_MEND = "Choose the decimal mark (--decimal . or --decimal ,)."


def settle_mark(surveys: Sequence[Survey], given: str | None, separator: str | None) -> tuple[str, list[str]]:
    """The mark, and what the report should say of it."""
    if given:
        return given, []
    shown: dict[str, str] = {}
    unclear: list[tuple[Survey, Cell]] = []
    for survey in surveys:
        numbers = survey.numbers
        if not numbers or not (cell := numbers[0].marked):
            continue
        if len(numbers) > 1:
            unclear.append((survey, cell))
        elif numbers[0].written_scale or numbers[0].mark == "." or separator != ",":
            shown.setdefault(numbers[0].mark, survey.place(cell))
    if len(shown) > 1 and separator != ",":
        raise Ambiguous(
            f"{shown['.']}. {shown[',']}. A file has only one decimal mark. {_MEND}",
            "decimal",
            _CHOICES,
        )
    if shown:
        return (".", []) if "." in shown else (",", ["The decimal mark was taken to be a comma."])
    return ".", _assume_point(unclear, separator)


def _assume_point(unclear: Sequence[tuple[Survey, Cell]], separator: str | None) -> list[str]:
    for survey, cell in unclear:
        # Where commas separate the cells, a point is the decimal mark.
        if separator != "," or any(number.grouped and number.mark == "." for number in survey.numbers):
            raise Ambiguous(
                f"{survey.place(cell)}, which may have decimals or thousands. {_MEND}", "decimal", _CHOICES
            )
    return [f"The point in {quoted(cell.text)} was taken as the decimal mark." for _, cell in unclear[:1]]
