"""Splits a script into statements. The engine reads each query, and this what stands around it."""

from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Literal

from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.sql.assembly import HOW_TO_INCLUDE
from etl.sql.columns import check_distinct, read_column, read_partition_column, skip_comment
from etl.sql.cursor import Cursor
from etl.sql.statements import Create, Fault, Insert, Name, Query, Set, Statement, blaming
from scheduling.code import CODE_LENGTH, too_long
from workbench.engine.language.references import bare, reference_of, references_in
from workbench.engine.language.tokens import Token, tokenize
from workbench.engine.types import Field
from workbench.engine.words import cache_by_language

_QUERIES = ("SELECT", "WITH", "FROM", "VALUES", "(", "PIVOT", "UNPIVOT")
_CHANGES = ("INSERT", "UPDATE", "DELETE", "MERGE")
_WRITES = ("INSERT INTO", "INSERT OVERWRITE", "CREATE TABLE", "CREATE OR")
# DuckDB takes the wide signs for letters, so that “SELECT a ，b” would be one field under another name.
_STRAY = {
    **{
        wide: format_lazy(_("Write “{plain}” in place of the wide “{wide}”."), plain=plain, wide=wide)
        for wide, plain in ("，,", "；;")
    },
    "`": _('Put a name in double quotes, not backticks: "name".'),
}
_INSTEAD = {
    **dict.fromkeys(("DROP TABLE", "CREATE TEMP", "CREATE TEMPORARY"), _("Write CREATE OR REPLACE TABLE.")),
    **dict.fromkeys(("DELETE", "UPDATE", "TRUNCATE"), _("Write the rows to keep with INSERT OVERWRITE.")),
    "SET": _("A script has no settings, and dynamic partitions need none. Give values as parameters."),
    "INCLUDE": HOW_TO_INCLUDE,
    "USE": _("Name another project's table as project.code."),
}


@dataclass(frozen=True)
class Script:
    statements: tuple[Statement, ...]
    """None, if there are faults: what the others name may be made by a statement that cannot be read."""
    faults: tuple[Fault, ...] = ()


@cache_by_language(maxsize=64)
def parse_script(sql: str) -> Script:
    if len(sql) > CODE_LENGTH:
        return Script((), (Fault(too_long(sql), (CODE_LENGTH, len(sql))),))
    sql = bare(sql)
    statements, faults = [], []
    for is_end, tokens in groupby(tokenize(sql), lambda token: token.text == ";"):
        try:
            statements += [] if is_end else [_Reader(sql, list(tokens)).statement()]
        except Fault as fault:
            faults.append(fault.with_traceback(None))
    if not statements and not faults:
        faults.append(Fault(gettext("There is no statement yet. Write one."), (0, 0)))
    return Script((), tuple(faults)) if faults else Script(tuple(statements))


def _verb_at(tokens: list[Token]) -> int:
    """A WITH clause may come before it."""
    depths = accumulate((token.text == "(") - (token.text == ")") for token in tokens)
    after_clause = (at + 1 for at, depth in enumerate(depths) if depth == 0 and tokens[at].text == ")")
    verbs = (at for at in after_clause if at < len(tokens) and tokens[at].key in (*_CHANGES, "SELECT"))
    at = next(verbs, 0) if tokens[0].key == "WITH" else 0
    return at if tokens[at].key in _CHANGES else 0


class _Reader(Cursor):
    def __init__(self, sql: str, tokens: list[Token]) -> None:
        super().__init__(tokens, _verb_at(tokens))
        self.sql, self.first = sql, self.at

    def statement(self) -> Statement:
        self._check_tokens()
        if self.key() in _QUERIES:
            return Statement(verb="SELECT", span=self.tokens[0].span, query=self._query())
        if self.key() == "SET" and self.key(2) == "=" and self.key(3):
            return self._set()
        if self.skip("INSERT INTO"):
            return self._insert(overwrites=False)
        if self.skip("INSERT OVERWRITE"):
            return self._insert(overwrites=True)
        if self.skip("CREATE OR REPLACE TABLE"):
            return self._create("replace")
        if self.skip("CREATE TABLE"):
            return self._create("keep" if self.skip("IF NOT EXISTS") else "refuse")
        if (
            any(map(self.skip, ("CREATE OR REPLACE", "CREATE", "INSERT OR", "DROP", "ALTER")))
            and self.is_done
        ):
            self.at -= 1
        self.at += 1
        words = " ".join(token.key for token in self.tokens[self.first : self.at])[:40]
        instead = _INSTEAD.get(words, gettext("Write SELECT, CREATE TABLE, INSERT INTO or INSERT OVERWRITE."))
        raise Fault(
            gettext("“{words}” cannot be used. {instead}").format(words=words, instead=instead),
            self.since(self.first),
        )

    def _set(self) -> Set:
        start, self.at = self.tokens[0].start, 1
        name = self.name(gettext("a parameter's name"))
        self.expect("=")
        body, end = self.tokens[self.at].start, self.tokens[-1].end
        # SELECT takes the place of the words before the value, so that offsets stay true.
        lead = "" if self.key() in ("SELECT", "WITH", "FROM") else "SELECT"
        if lead and body - start == len(lead):
            start, lead = start - 1, lead + " "
        query = self._read(lead.ljust(body - start) + self.sql[body:end], start, body)
        return Set(verb=f"SET {name.text}", span=self.tokens[0].span, query=query, parameter=name)

    def _check_tokens(self) -> None:
        if (last := self.tokens[-1]).kind == "unclosed":
            raise Fault(
                gettext("This comment is never closed.")
                if last.text[0] == "/"
                else gettext("This quote is never closed."),
                last.span,
            )
        for token in (token for token in self.tokens if token.text in _STRAY):
            raise Fault(str(_STRAY[token.text]), token.span)
        for token, after in pairwise(self.tokens[self.first + 1 :]):
            if f"{token.key} {after.key}" in _WRITES:
                message = gettext("{key} begins a statement. End the one before it with a semicolon.").format(
                    key=token.key
                )
                raise Fault(message, token.span)

    def _create(self, if_exists: Literal["refuse", "keep", "replace"]) -> Create:
        span, table = self.since(self.first), self._target()
        columns = self.listed(lambda: read_column(self)) if self.key() == "(" else []
        skip_comment(self)
        partitions = self.listed(lambda: read_partition_column(self)) if self.skip("PARTITIONED BY") else []
        if self.skip("STORED AS"):
            self.take(gettext("a format, such as PARQUET"), "word")
        added = [(name, type) for name, type in partitions if type]
        check_distinct(name for name, _ in (*columns, *added))
        check_distinct(name for name, _ in partitions)
        if not columns:
            self.expect("AS", gettext("its fields in brackets, or AS and a query"))
            if added:
                raise Fault(
                    gettext("The query gives this field its type. Write only its name."), added[0][0].span
                )
        elif not self.is_done:
            raise self.unexpected(
                gettext("a semicolon") if partitions else gettext("PARTITIONED BY or a semicolon")
            )
        return Create(
            verb="CREATE TABLE",
            span=span,
            query=None if columns else self._query(),
            table=table,
            if_exists=if_exists,
            fields=tuple(Field(name.text, type) for name, type in (*columns, *added)),
            partition_by=tuple(name for name, _ in partitions),
        )

    def _insert(self, overwrites: bool) -> Insert:
        span = self.since(self.first)
        if any(self.key(at) == "DIRECTORY" and self.key(at + 1).startswith("'") for at in (0, 1)):
            raise Fault(gettext("A script writes datasets alone, and no files. Name a table."), span)
        self.skip("TABLE")
        table, columns = self._target(), self._columns()
        static: dict[Name, str | None] = {}

        def partition() -> Name:
            name = self.name()
            if self.skip("="):
                static[name] = self._value()
            return name

        named = self.listed(partition) if self.skip("PARTITION") else []
        columns = columns or self._columns()
        check_distinct(named)
        check_distinct([*static, *columns])
        return Insert(
            verb="INSERT OVERWRITE" if overwrites else "INSERT INTO",
            span=span,
            query=self._query(),
            table=table,
            overwrites=overwrites,
            columns=tuple(columns),
            static=static,
            dynamic=tuple(name for name in named if name not in static),
        )

    def _target(self) -> Name:
        start, parts = self.at, list[str]()
        while not parts or self.skip("."):
            parts.append(self.take(gettext("a table's name"), "word", "quoted", "macro", "text").unquoted)
        with blaming(span := self.since(start)):
            return Name(reference_of(".".join(parts), span), span)

    def _columns(self) -> list[Name]:
        return self.listed(self.name) if self.key() == "(" and self.key(1) not in _QUERIES else []

    def _value(self) -> str | None:
        if self.skip("NULL"):
            return None
        for word in ("TRUE", "FALSE"):
            if self.skip(word):
                return word.lower()
        if self.skip("-"):
            return "-" + self.take(gettext("a number"), "number").text
        self.at += self.key() in ("DATE", "TIMESTAMP")
        return self.take(gettext("a text, a number or a macro"), "text", "number", "macro").unquoted

    def _query(self) -> Query:
        if self.key() not in _QUERIES:
            raise self.unexpected(gettext("a SELECT, or VALUES"))
        start, verb, body = (self.tokens[at].start for at in (0, self.first, self.at))
        end = self.tokens[-1].end
        # What stands between a leading WITH clause and its query is blanked, so that offsets stay true.
        text = self.sql[start:verb] + " " * (body - verb) + self.sql[body:end]
        return self._read(text, start, body)

    def _read(self, text: str, start: int, body: int) -> Query:
        with blaming((body, self.tokens[-1].end), start):
            found = references_in(text).items()
        tables = {key: Name(name, (start + first, start + last)) for key, (name, (first, last)) in found}
        return Query(text, start, tables)
