"""The days of its inputs that a run of a script covers, so that late rows can make its results stale."""

from collections.abc import Iterator
from datetime import date

from etl.sql.definition import SqlDefinition
from etl.sql.mentions import Mentions
from etl.sql.parsing import parse_script
from scheduling import parameters
from scheduling.kinds import DatedInput


def dated_inputs(definition: SqlDefinition, day: date) -> Iterator[DatedInput]:
    """Not what it writes itself: a run would wait for its own rows."""
    from workbench.engine.language.periods import periods_in  # It imports the data stack.

    macros, mentions = parameters.macros_for(day, declared=definition.values), Mentions(definition)
    written = {use.reference.rpartition(".")[2] for use in (*mentions.targets, *mentions.outputs)}
    for query in filter(None, (each.query for each in parse_script(definition.script).statements)):
        for spelled, period in periods_in(query.text, macros) if "$" in query.text else ():
            if (reference := query.tables[spelled].text).rpartition(".")[2] not in written:
                yield DatedInput(reference, period.field, period.format, ((period.first, period.last),))
