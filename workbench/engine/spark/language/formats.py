"""Writing and reading times in a constant format, piece by piece, since Spark's patterns are not C's."""

import re

from sqlglot import exp

from workbench.engine.dateformats import CENTURY_PIVOT
from workbench.engine.spark.dialect import call as spark_call
from workbench.engine.spark.dialect import failure, fill, quoted
from workbench.engine.spark.language.calls import Call, Rewrite
from workbench.engine.types import TEXT, TIMESTAMP
from workbench.engine.words import gettext

_PIECE = re.compile(r"%-?.?|\s+|[^%\s]+", re.S)
_WRITTEN = {
    **{"%Y": "yyyy", "%y": "yy", "%m": "MM", "%-m": "M", "%d": "dd", "%-d": "d", "%j": "DDD"},
    **{"%H": "HH", "%-H": "H", "%I": "hh", "%p": "a", "%M": "mm", "%S": "ss", "%f": "SSSSSS"},
    **{"%a": "EEE", "%A": "EEEE", "%b": "MMM", "%B": "MMMM"},
}
_READ = {"%Y": 4, "%y": 2, "%m": 2, "%d": 2, "%H": 2, "%M": 2, "%S": 2}
"""The most digits of each."""
_WORD = r"(?i)\A\s*(-?infinity|epoch)\s*\z"


def _pieces(call: Call, known: dict) -> list[str]:
    call.takes(2)
    pieces = _PIECE.findall(call.text(1))
    for piece in pieces:
        if piece.startswith("%") and piece not in (*known, "%%"):
            raise call.unsupported(
                gettext("“{name}” with “{text}”"),
                gettext("Its format may have {known}."),
                text=piece,
                known=", ".join(known),
            )
    return pieces


def _write(call: Call) -> exp.Expr:
    moment = exp.column("_moment")
    parts = (
        fill("date_format(x, pattern)", x=moment, pattern=_WRITTEN[piece])
        if piece in _WRITTEN
        else exp.convert(piece.replace("%%", "%"))
        for piece in _pieces(call, _WRITTEN)
    )
    return fill(
        "get(transform(filter(array(x), v -> v IS NOT NULL), _moment -> text), 0)",
        x=call.as_type(0, TIMESTAMP),
        text=spark_call("concat", *parts),
    )


def _read(call: Call) -> exp.Expr:
    pieces, x = _pieces(call, _READ), call.as_type(0, TEXT)
    units = [piece for piece in pieces if piece in _READ]
    if len({unit.replace("y", "Y") for unit in units}) < len(units) or not pieces or pieces[0].isspace():
        raise call.unsupported(gettext("“{name}” with this format"))
    pattern = rf"\A\s*+{''.join(map(_matching, pieces))}\s*\z"

    def number(unit: str, default: int) -> exp.Expr:
        if unit not in units:
            return exp.convert(default)
        return fill("TRY_CAST(regexp_extract(x, p, n) AS INT)", x=x, p=pattern, n=units.index(unit) + 1)

    year = number("%Y", 1900)
    if "%y" in units:
        year = fill("y + CASE WHEN y < turn THEN 2000 ELSE 1900 END", y=number("%y", 0), turn=CENTURY_PIVOT)
    parts = {"mo": number("%m", 1), "d": number("%d", 1), "h": number("%H", 0), "mi": number("%M", 0)}
    moment = fill(
        """CASE WHEN regexp_like(x, word) THEN doubt
        WHEN regexp_like(x, p) AND s < 60 THEN try_make_timestamp_ntz(y, mo, d, h, mi, s) END""",
        x=x,
        p=pattern,
        word=_WORD,
        doubt=failure(quoted(x), " is spelled in a way that Spark cannot read as a timestamp."),
        y=year,
        s=number("%S", 0),
        **parts,
    )
    if call.name == "try_strptime":
        return moment
    fail = failure(quoted(x), f" does not fit the format “{''.join(pieces)}”.")
    return fill("coalesce(moment, CASE WHEN x IS NOT NULL THEN fail END)", moment=moment, x=x, fail=fail)


def _matching(piece: str) -> str:
    if piece in _READ:
        return rf"(\d{{1,{_READ[piece]}}}+)"
    if piece.isspace() and piece.isascii():
        return r"\s++"
    return "".join(rf"\x{{{ord(each):x}}}" for each in piece.replace("%%", "%"))


FORMATS: dict[str, Rewrite] = {"strftime": _write, "strptime": _read, "try_strptime": _read}
