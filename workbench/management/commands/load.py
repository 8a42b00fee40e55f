from argparse import ArgumentParser, ArgumentTypeError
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
        add("file", type=Path)
        add("name", type=full_name, help="project.code")
        add("--append", action="store_true", help="keep the table's rows")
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
        from workbench.catalog.loading import Load, outcome

        path, (project, code) = options["file"], options["name"]
        mode = "append" if options["append"] else "replace"
        order = LoadOrder(
            code=code, mode=mode, partition_by=options["partition"], options=_read_options(options)
        )
        path.open("rb").close()
        with self.progress(path.name) as progress:
            version = Load(user, project, path, path.name, order, work_budget(), progress).run()
        for note in version.report:
            self.say(note)
        self.say(", ".join(f"{field.name}: {field.type}" for field in version.fields))
        if options["append"] and version.number == 1:
            self.say(f"There was no table {version.dataset} to append to, so it was created.")
        self.say(outcome(user, version))
        for misfit in misfits_reading(user, version.dataset):
            self.say(str(misfit))


def _read_options(options: dict[str, Any]) -> ReadOptions:
    try:
        return ReadOptions.parse(
            {key: options[key] for key in ReadOptions.model_fields} | {"types": dict(options["types"])}
        )
    except Invalid as invalid:
        key, message = str(invalid.findings[0].place[0]), invalid.findings[0].message
        raise UserError(f"{FLAGS.get(key, '--' + key.replace('_', '-'))}: {message}") from None
