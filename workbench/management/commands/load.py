from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path
from typing import Any

from scheduling.misfits import misfits_reading
from workbench.catalog.orders import LoadOrder
from workbench.engine.errors import Invalid, UserError
from workbench.engine.reading.options import ReadOptions
from workbench.management.base import UserCommand, full_name
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

FLAGS = {"types": "--type", "nulls": "--null"}


def column_type(text: str) -> tuple[str, str]:
    column, equals, type = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” is not COLUMN=TYPE, such as zip=text.")
    return column, type


class Command(UserCommand):
    help = "Loads a file as a table, replacing its rows unless --append. Creates the project if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", type=Path, nargs="+", metavar="file", help="several make one table")
        add("name", type=full_name, help="project.code")
        mode = partial(parser.add_mutually_exclusive_group().add_argument, dest="mode", action="store_const")
        mode("--append", const="append", help="keep the table's rows")
        mode("--upsert", const="upsert", help="replace the rows with the same key, and add the rest")
        mode("--replace-partitions", const="partitions", help="replace the dates or partitions that it has")
        add("--by", action="append", default=[], metavar="COLUMN", help="a key or partition field for those")
        add("--again", action="store_true", help="take a file that the table already has")
        add("--check", action="store_true", help="say what would change, and change nothing")
        add("--sheet", metavar="S", help="a workbook's sheet, by name or number")
        add("--totals", choices=("skip", "keep"), help="what to do with rows of totals and subtotals")
        add("--units", choices=("skip", "keep"), help="what to do with a row of units under the header")
        add("--partition", action="append", metavar="COLUMN", help="a partition field (repeatable)")
        add("--type", dest="types", action="append", default=[], type=column_type, metavar="COLUMN=TYPE")
        add(
            "--null", dest="nulls", action="append", default=[], metavar="TEXT", help="a text that means NULL"
        )
        add("--date-format", metavar="F", help="such as dd/mm/yyyy")
        add("--decimal", metavar="C", help="the decimal mark: . or ,")
        add("--encoding", metavar="E", help="by Python's name, such as gb18030")
        add("--separator", metavar="C", help="one character, or tab")
        add("--header-row", type=int, metavar="N", help="the line that names the columns")
        add("--no-trim", dest="trim", action="store_false", help="keep spaces around headers and cells")

    def act(self, user: User, /, **options: Any) -> None:
        from workbench.catalog.landing import in_words
        from workbench.catalog.loading import Load, outcome
        from workbench.engine.reading.source import File

        (path, *more), (project, code), mode = options["files"], options["name"], options["mode"] or "replace"
        if options["by"] and mode not in ("upsert", "partitions"):
            raise UserError("--by: it goes with --upsert or --replace-partitions.")
        order = LoadOrder(
            code=code,
            mode=mode,
            partition_by=options["partition"],
            match=options["by"],
            again=options["again"],
            options=_read_options(options),
        )
        for each in options["files"]:
            each.open("rb").close()
        with self.progress(path.name) as progress:
            others = [File(each, each.name) for each in more]
            load = Load(user, project, path, path.name, order, work_budget(), progress, others)
            if options["check"]:
                with load.open() as reading:
                    counts = load.rehearse(reading).counts
                self.say("\n".join([*reading.notes, f"Nothing was changed. It would be: {in_words(counts)}"]))
                return
            version = load.run()
        for note in version.report:
            self.say(note)
        self.say(", ".join(f"{field.name}: {field.type}" for field in version.fields))
        if options["mode"] and version.number == 1:
            self.say(f"There was no table {version.dataset} to append to, so it was created.")
        self.say(outcome(user, version))
        for misfit in misfits_reading(user, version.dataset):
            self.say(str(misfit))


def _read_options(options: dict[str, Any]) -> ReadOptions:
    try:
        return ReadOptions.parse(
            {key: options[key] for key in ReadOptions().model_dump()} | {"types": dict(options["types"])}
        )
    except Invalid as invalid:
        key, message = str(invalid.findings[0].place[0]), invalid.findings[0].message
        raise UserError(f"{FLAGS.get(key, '--' + key.replace('_', '-'))}: {message}") from None
