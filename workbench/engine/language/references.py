"""The datasets that SQL names, as `code`, `project.code` or `${catalog}.code`."""

from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.language.tokens import CATALOG, Span, tokenize
from workbench.engine.macros import MACRO
from workbench.engine.names import check_reference
from workbench.engine.words import gettext

# As long as the macro, so that offsets stay true, and no project's code.
HERE = "_catalog".ljust(len(CATALOG), "_")


def bare(sql: str) -> str:
    """With its comments blanked and the catalog named, all else at the same offset."""
    letters = list(sql)
    for token in tokenize(sql):
        if token.text == CATALOG and sql.startswith(".", token.end):
            letters[token.start : token.end] = HERE
        elif token.kind == "comment":
            letters[token.start : token.end] = " " * len(token.text)
    return "".join(letters)


def reference_of(spelled: str, span: Span) -> str:
    """Of a table's name in bare SQL. Raises `Invalid`."""
    if MACRO.search(spelled):
        message = gettext("A macro is a value and cannot name a table. Only {catalog}.code can.").format(
            catalog=CATALOG
        )
        raise Invalid([Finding((), message, span)])
    try:
        return check_reference(spelled.lower().removeprefix(f"{HERE}."))
    except UserError:
        raise _no_table(spelled, span) from None


def references_in(query: str) -> dict[str, tuple[str, Span]]:
    """By each table's spelling in a bare query, its reference and its first place. Raises `Invalid`."""
    # Only SQL that has a query needs the data stack.
    from workbench.engine.language.linking import full_name, tables_in
    from workbench.engine.language.parsing import shared_tree
    from workbench.engine.language.refusals import TOO_DEEP, refusal, span_of

    try:
        found = [table for table, cte in tables_in(shared_tree(query)) if not cte]
    except RecursionError:
        raise refusal(gettext(TOO_DEEP)) from None
    tables: dict[str, tuple[str, Span]] = {}
    for table in found:
        spans = [span for part in table.parts if (span := span_of(part))] or [span_of(table) or (0, 0)]
        span = spans[0][0], spans[-1][1]
        reference = reference_of(full_name(table), span)
        if query[span[0]] == "'" and "." in reference:
            raise _no_table(reference, span)
        tables.setdefault(full_name(table).lower(), (reference, span))
    return tables


def _no_table(spelled: str, span: Span) -> Invalid:
    shown = spelled.replace(HERE, CATALOG)[:80]
    message = gettext(
        "“{shown}” cannot name a table. SQL reaches datasets alone, by code or project.code."
    ).format(shown=shown)
    return Invalid([Finding((), message, span)])
