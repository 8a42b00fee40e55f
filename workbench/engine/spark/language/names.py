"""What each name in a SELECT stands for. Spark is given only names of ours, so its own rules never apply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from workbench.engine.language.calls import is_aggregate
from workbench.engine.spark.dialect import aliased, selected
from workbench.engine.spark.language.expressions import Translator
from workbench.engine.spark.language.terms import Term, Unsupported, allow
from workbench.engine.spark.ordering import Keys, carried
from workbench.engine.words import gettext


@dataclass(frozen=True)
class Slot:
    name: str
    term: Term
    table: str = ""


@dataclass(frozen=True)
class Rows:
    """A query whose columns are f0, f1 and so on, and then the keys of its order."""

    query: exp.Expr
    names: Sequence[str]
    types: Sequence[str]
    order: Keys = ()

    @classmethod
    def of(cls, slots: Sequence[Slot], source: exp.Expr | None, order: Keys = ()) -> "Rows":
        terms = [aliased(slot.term.tree.copy(), f"f{at}") for at, slot in enumerate(slots)]
        query = selected([*terms, *carried(order)], source)
        return cls(query, [slot.name for slot in slots], [slot.term.duck_type for slot in slots], order)

    def renamed(self, names: Sequence[str]) -> "Rows":
        return replace(self, names=[*names, *self.names[len(names) :]])

    def slots(self, alias: str, table: str = "") -> list[Slot]:
        pairs = enumerate(zip(self.names, self.types, strict=True))
        return [
            Slot(name, Term(exp.column(f"f{at}", alias), type), table.lower()) for at, (name, type) in pairs
        ]


def find(name: str, slots: Sequence[Slot]) -> Slot | None:
    alike = [slot for slot in slots if slot.name.casefold() == name.casefold()]
    return next((slot for slot in alike if slot.name == name), alike[0] if alike else None)


class Names:
    def __init__(
        self, select: exp.Expr, outer: "Names | None", translate: Callable[[exp.Expr, "Names"], Rows]
    ) -> None:
        self.select, self.outer, self._translate = select, outer, translate
        self.translator = Translator(self)
        self.bare: list[Slot] = []
        """Those that `*` gives, in which a key of USING appears once."""
        self.qualified: list[Slot] = []
        self.order: Keys = ()
        self.group_keys: list[exp.Expr] = []

    def column(self, column: exp.Column) -> Term:
        allow(column, "this", "table")
        scopes = list(self._outwards())
        for names in scopes:
            own = [slot for slot in names.qualified if slot.table == column.table.lower()]
            slot = find(column.name, own if column.table else names.bare)
            alias = None if column.table or names is not self else self._alias(column)
            if alias and not (slot and self._means_field(column, slot)):
                return self.translator.term(alias)
            if slot:
                return slot.term
        raise Unsupported

    def subquery(self, query: exp.Expr) -> tuple[exp.Expr, str]:
        rows = self._translate(query, self)
        return rows.query, rows.types[0]

    def selected(self) -> Iterator[tuple[Slot, exp.Expr | None]]:
        """Each with the term that gives it, unless a star does."""
        for term in self.select.expressions:
            if isinstance(term, exp.Star) or (isinstance(term, exp.Column) and term.is_star):
                yield from ((slot, None) for slot in self._starred(term))
            else:
                # A constant has lost its freedom to take another type once it is a field.
                yield Slot(term.alias_or_name, replace(self.translator.term(term), constant=None)), term

    def _outwards(self) -> Iterator["Names"]:
        names: Names | None = self
        while names:
            yield names
            names = names.outer

    def _path(self, node: exp.Expr) -> list[exp.Expr]:
        """From a node up to its clause."""
        path = [node]
        while (parent := path[-1].parent) and parent is not self.select:
            path.append(parent)
        return path

    def _alias(self, column: exp.Column) -> exp.Expr | None:
        clause = self._path(column)[-1]
        earlier = self.select.expressions[: clause.index if clause.arg_key == "expressions" else None]
        return next(
            (term for term in reversed(earlier) if term.alias.casefold() == column.name.casefold()), None
        )

    def _means_field(self, column: exp.Column, slot: Slot) -> bool:
        """Where an alias has its name too. After grouping, only a field that is still there comes first."""
        path = self._path(column)
        if path[-1].arg_key not in ("having", "qualify", "order") or any(map(is_aggregate, path)):
            return True
        own = (each for each in self.select.find_all(exp.Anonymous) if each.parent_select is self.select)
        is_grouped = self.group_keys or any(map(is_aggregate, own))
        if not is_grouped or slot.term.tree in self.group_keys:
            return True
        if any(slot.term.tree in list(key.find_all(exp.Column)) for key in self.group_keys):
            raise Unsupported(
                gettext("“{name}” as both a field and an alias"),
                gettext("Choose another alias."),
                name=column.name,
            )
        return False

    def _starred(self, term: exp.Expr) -> Iterator[Slot]:
        star, table = (term.this, term.table.lower()) if isinstance(term, exp.Column) else (term, "")
        allow(star, "except_", "replace", "rename")

        def names(column: exp.Expr, slot: Slot) -> bool:
            is_of_table = column.text("table").lower() in ("", slot.table)
            return is_of_table and column.name.casefold() == slot.name.casefold()

        for slot in [each for each in self.qualified if each.table == table] if table else self.bare:
            if any(names(column, slot) for column in star.args.get("except_") or ()):
                continue
            new = (each for each in star.args.get("replace") or () if names(each.args["alias"], slot))
            renames = (each.alias for each in star.args.get("rename") or () if names(each.this, slot))
            value = next(map(self.translator.term, new), slot.term)
            yield Slot(next(renames, slot.name), replace(value, constant=None))
