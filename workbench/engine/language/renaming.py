"""Carries the renaming of fields into formulas and queries, leaving the rest of the text as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB

from workbench.engine.errors import Invalid
from workbench.engine.language.binding import ask
from workbench.engine.language.parsing import parse_formula, parse_query
from workbench.engine.language.refusals import Span
from workbench.engine.language.scopes import Output, Scopes, Source, find

_Renames = Mapping[str, Mapping[str, str]]
_Edits = Iterator[tuple[Span, str]]


def quoted(name: str) -> str:
    """A field's name as it is written in a formula: in double quotes only if it needs them."""
    is_plain = name.isidentifier() and name.upper() not in _keywords()
    return exp.to_identifier(name, quoted=not is_plain).sql("duckdb")


def rename_in_formula(text: str, renames: Mapping[str, str]) -> str:
    try:
        tree = parse_formula(text)
    except (Invalid, RecursionError):
        return text
    old = [Output(name) for name in renames]
    columns = (column for column in tree.find_all(exp.Column) if not column.table)
    found = ((column.this, find(column.name, old)) for column in columns)
    return _edited(text, {_place(name): quoted(renames[field.name]) for name, field in found if field})


def rename_in_query(text: str, inputs: Mapping[str, Sequence[str]], renames: _Renames) -> str:
    """`inputs` gives each input's fields before the change, and `renames` each input's new names by old."""
    try:
        tree, scopes = parse_query(text), Scopes(inputs)
        edits = dict(_in_columns(tree, scopes, renames))
        for select in tree.find_all(exp.Select):
            edits.update(_in_stars(select, scopes, renames))
            edits.update(_in_shared_keys(text, select, scopes, renames))
    except (Invalid, RecursionError):
        return text
    return _edited(text, edits)


@cache
def _keywords() -> frozenset[str]:
    """The words that either parser may take for something else than a field."""
    reserved = ask("SELECT upper(keyword_name) FROM duckdb_keywords() WHERE keyword_category != 'unreserved'")
    parser = DuckDB.parser_class
    usable = parser.ID_VAR_TOKENS - set(parser.NO_PAREN_FUNCTIONS)
    special = (word for word, token in DuckDB.tokenizer_class.KEYWORDS.items() if token not in usable)
    return frozenset([*(word for (word,) in reserved), *special, *parser.NO_PAREN_FUNCTION_PARSERS])


def _new_name(field: Output | None, renames: _Renames) -> str | None:
    return (
        renames.get(field.named_after[0], {}).get(field.named_after[1])
        if field and field.named_after
        else None
    )


def _in_columns(tree: exp.Expr, scopes: Scopes, renames: _Renames) -> _Edits:
    for column in tree.find_all(exp.Column):
        if name := _new_name(scopes.resolve(column), renames):
            yield _place(column.this), quoted(name)


def _in_stars(select: exp.Select, scopes: Scopes, renames: _Renames) -> _Edits:
    """The name after AS in `* REPLACE (… AS name)` is a use of that field."""
    fields = [field for source in scopes.sources(select) for field in source.fields or ()]
    for star in (term.this if isinstance(term, exp.Column) else term for term in select.expressions):
        for term in star.args.get("replace") or () if isinstance(star, exp.Star) else ():
            if name := _new_name(find(term.alias, fields), renames):
                yield _place(term.args["alias"]), quoted(name)


def _in_shared_keys(text: str, select: exp.Select, scopes: Scopes, renames: _Renames) -> _Edits:
    """USING needs one name on both sides, so it becomes ON when they part."""
    for source in scopes.sources(select):
        if not source.join or not (keys := source.join.args.get("using")):
            continue
        spelled = {key.name.casefold(): key for key in keys}
        edits, equalities, parted = [], [], False
        for left, left_key, right, right_key in scopes.shared_keys(select):
            if right.join is source.join:
                names = [_new_name(key, renames) or key.name for key in (left_key, right_key)]
                parted |= names[0].casefold() != names[1].casefold()
                equalities.append(f"{_qualified(left, names[0])} = {_qualified(right, names[1])}")
                if names[0] != left_key.name:
                    edits.append((_place(spelled[right_key.name.casefold()]), quoted(names[0])))
        if not parted:
            yield from edits
        elif span := _using_clause(text, keys):
            yield span, "ON " + " AND ".join(equalities)


def _qualified(source: Source, name: str) -> str:
    table = source.node.alias_or_name
    return f"{quoted(table)}.{quoted(name)}" if table else quoted(name)


def _using_clause(text: str, keys: Sequence[exp.Expr]) -> Span | None:
    before = re.search(r"using\s*\(\s*\Z", text[: _place(keys[0])[0]], re.I)
    after = re.compile(r"\s*\)").match(text, _place(keys[-1])[1])
    return (before.start(), after.end()) if before and after else None


def _place(name: exp.Expr) -> Span:
    return name.meta["start"], name.meta["end"] + 1


def _edited(text: str, edits: Mapping[Span, str]) -> str:
    for (start, end), new in sorted(edits.items(), reverse=True):
        # A quoted name may touch a word, and a bare one may not.
        before = " " if start and (text[start - 1] + new[0]).isidentifier() else ""
        after = " " if text[end : end + 1].isidentifier() and not new.endswith('"') else ""
        text = text[:start] + before + new + after + text[end:]
    return text
