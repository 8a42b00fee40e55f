"""The functions on text."""

from functools import cache, partial

from sqlglot import exp

from workbench.engine.language.binding import ask, sql_of
from workbench.engine.language.calls import call as duck_call
from workbench.engine.language.calls import called
from workbench.engine.spark.dialect import call as spark_call
from workbench.engine.spark.dialect import failure, fill
from workbench.engine.spark.language.calls import Call, Rewrite, plain
from workbench.engine.spark.language.casts import convert
from workbench.engine.types import INTEGER, TEXT
from workbench.engine.words import gettext

_SPACES = " \xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# Spark counts characters in 32 bits.
_COUNT = (
    "CAST(CASE WHEN n > 1073741823 THEN 1073741823 WHEN n < -1073741823 THEN -1073741823 ELSE n END AS INT)"
)
_PARTS = r"""CASE WHEN b = '' THEN regexp_extract_all(a, '(?s).', 0)
    WHEN a IS NOT NULL AND b IS NULL THEN array(a)
    ELSE split(a, regexp_replace(b, '[^\p{L}\p{N}]', '\\$0'), -1) END"""
# Unicode 16 and 17 paired these, which Spark knows and DuckDB does not.
_RECENT_CAPITALS = (
    r"[\x{1c89}\x{a7cb}\x{a7cc}\x{a7ce}\x{a7d2}\x{a7d4}\x{a7da}\x{a7dc}"
    r"\x{10d50}-\x{10d65}\x{16ea0}-\x{16eb8}]"
)
_RECENT_SMALL = (
    r"[\x{19b}\x{264}\x{1c8a}\x{a7cd}\x{a7cf}\x{a7d3}\x{a7d5}\x{a7db}"
    r"\x{10d70}-\x{10d85}\x{16ebb}-\x{16ed3}]"
)


def lower(x: exp.Expr) -> exp.Expr:
    """DuckDB changes each letter alone, into one letter."""
    return fill(
        "CASE WHEN regexp_like(x, recent) THEN fail ELSE lower(replace(replace(x, 'İ', 'i'), 'Σ', 'σ')) END",
        x=x,
        recent=_RECENT_CAPITALS,
        fail=failure("A text has a capital from Unicode 16 or later, which Spark would change otherwise."),
    )


@cache
def _expanding() -> tuple[str, str]:
    """The letters that Spark would make several of, as SS of ß, and DuckDB's capitals for them."""
    letters = "".join(each for each in map(chr, range(0x10000)) if len(each.upper()) > 1)
    [(capitals,)] = ask(sql_of(exp.select(duck_call("upper", exp.Literal.string(letters)))))
    return letters, capitals


def _upper(call: Call) -> exp.Expr:
    call.takes(1)
    letters, capitals = _expanding()
    return fill(
        """CASE WHEN length(upper(x)) = length(x) AND NOT regexp_like(x, recent) THEN upper(x)
        ELSE array_join(transform(regexp_extract_all(x, '(?s).', 0), c -> CASE
            WHEN regexp_like(c, recent) THEN c
            WHEN contains(letters, c) THEN translate(c, letters, capitals) ELSE upper(c) END), '') END""",
        x=call.as_type(0, TEXT),
        recent=_RECENT_SMALL,
        letters=letters,
        capitals=capitals,
    )


def _lower(call: Call) -> exp.Expr:
    call.takes(1)
    return lower(call.as_type(0, TEXT))


def _count(call: Call, at: int) -> exp.Expr:
    return fill(_COUNT, n=call.as_type(at, INTEGER))


def _counted(template: str, call: Call) -> exp.Expr:
    call.takes(2)
    return fill(template, x=call.as_type(0, TEXT), n=_count(call, 1))


def _substring(call: Call) -> exp.Expr:
    """A negative start counts from the end, and a negative count goes backwards."""
    count = _count(call, 2) if call.takes(2, 3) == 3 else exp.convert(2**30 - 1)
    x = call.as_type(0, TEXT)
    start = fill("CASE WHEN n < 0 THEN length(x) + n + 1 ELSE n END", x=x, n=_count(call, 1))
    return fill(
        """CASE WHEN s + n IS NOT NULL THEN substring(x, greatest(least(s, s + n), 1),
        greatest(s, s + n, 1) - greatest(least(s, s + n), 1)) END""",
        x=x,
        s=start,
        n=count,
    )


def _trim(template: str, call: Call) -> exp.Expr:
    characters = call.as_type(1, TEXT) if call.takes(1, 2) == 2 else _SPACES
    return fill(template, x=call.as_type(0, TEXT), characters=characters)


def _pad(template: str, call: Call) -> exp.Expr:
    call.takes(3)
    x, n, filler = call.as_type(0, TEXT), _count(call, 1), call.as_type(2, TEXT)
    return fill(
        "CASE WHEN filler = '' AND n > length(x) THEN fail ELSE padded END",
        x=x,
        n=n,
        filler=filler,
        fail=failure(f"Insufficient padding in {call.name.upper()}."),
        padded=fill(template, x=x, n=n, filler=filler),
    )


def _texts(call: Call) -> list[exp.Expr]:
    return [convert(term, TEXT) for term in call.terms()]


def _concat_ws(call: Call) -> exp.Expr:
    return spark_call("concat_ws", *_texts(call))


def _like(call: Call) -> exp.Expr:
    """In DuckDB a backslash escapes nothing."""
    x, pattern = call.as_type(0, TEXT), call.as_type(1, TEXT)
    if call.name == "ilike":
        x, pattern = lower(x), lower(pattern)
    return fill(r"x LIKE replace(pattern, '\', '\\')", x=x, pattern=pattern)


def _split_part(call: Call) -> exp.Expr:
    call.takes(3)
    a, b = call.as_type(0, TEXT), call.as_type(1, TEXT)
    return fill(
        """CASE WHEN a IS NOT NULL AND b IS NOT NULL AND n IS NOT NULL THEN coalesce(
        CASE WHEN n = 0 THEN '' WHEN b = '' THEN try_element_at(regexp_extract_all(a, '(?s).', 0), n)
        ELSE split_part(a, b, n) END, '') END""",
        a=a,
        b=b,
        n=_count(call, 2),
    )


def _list(call: Call) -> exp.Expr:
    """The first argument. The only lists are the parts of a text, or the first few of those."""
    node = call.arguments[0].unnest()
    inner = Call(called(node) or "", node.expressions, node, call.translator)
    if inner.name in ("list_slice", "array_slice") and inner.takes(3) and inner.number(1) == 1:
        return fill(
            "slice(parts, 1, CASE WHEN n < 0 THEN greatest(size(parts) + n + 1, 0) ELSE n END)",
            parts=_list(inner),
            n=_count(inner, 2),
        )
    if inner.name not in ("string_split", "str_split"):
        raise call.unsupported(gettext("“{name}” on this list"), gettext("Use split_part."))
    return plain(_PARTS, TEXT, TEXT)(inner)


def _length(call: Call) -> exp.Expr:
    call.takes(1)
    if call.translator.type_of(call.arguments[0]).endswith("]"):
        return fill("array_size(parts)", parts=_list(call))
    return fill("length(x)", x=call.as_type(0, TEXT))


def _item(call: Call) -> exp.Expr:
    call.takes(2)
    return fill("try_element_at(parts, nullif(n, 0))", parts=_list(call), n=_count(call, 1))


def _joined_list(call: Call) -> exp.Expr:
    call.takes(2)
    return fill("array_join(parts, separator)", parts=_list(call), separator=call.as_type(1, TEXT))


_strpos = plain("instr(a, b)", TEXT, TEXT)

TEXTS: dict[str, Rewrite] = {
    "||": lambda call: spark_call("concat", *_texts(call)),
    "concat": lambda call: spark_call("concat_ws", exp.convert(""), *_texts(call)),
    "concat_ws": _concat_ws,
    "length": _length,
    "len": _length,
    "lower": _lower,
    "upper": _upper,
    "trim": partial(_trim, "btrim(x, characters)"),
    "ltrim": partial(_trim, "ltrim(characters, x)"),
    "rtrim": partial(_trim, "rtrim(characters, x)"),
    "left": partial(_counted, "left(x, CASE WHEN n < 0 THEN length(x) + n ELSE n END)"),
    "right": partial(
        _counted,
        "right(x, CASE WHEN n < 0 THEN length(x) + n ELSE n END)",
    ),
    "substring": _substring,
    "substr": _substring,
    "replace": plain("replace(a, b, c)", TEXT, TEXT, TEXT),
    "split_part": _split_part,
    "lpad": partial(_pad, "lpad(x, n, filler)"),
    "rpad": partial(_pad, "rpad(x, n, filler)"),
    "contains": plain("contains(a, b)", TEXT, TEXT),
    "starts_with": plain("startswith(a, b)", TEXT, TEXT),
    "ends_with": plain("endswith(a, b)", TEXT, TEXT),
    "strpos": _strpos,
    "instr": _strpos,
    "like": _like,
    "ilike": _like,
    "md5": plain("md5(a)", TEXT),
    "sha256": plain("sha2(a, 256)", TEXT),
    "list_extract": _item,
    "array_to_string": _joined_list,
}
