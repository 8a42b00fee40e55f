import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from uuid import uuid4

from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.management.base import UserCommand, full_name, iso_date
from workbench.projects import access
from workbench.projects.models import User


class Command(UserCommand):
    help = "Writes the rows of a dataset, tag or audience to a .csv, .xlsx or .parquet file, or prints them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=full_name, help="project.code")
        parser.add_argument("--date", type=iso_date, metavar="YYYY-MM-DD", help="default: the greatest")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE")
        parser.add_argument("--raw", action="store_true", help="do not guard text that looks like a formula")
        parser.add_argument("--names", action="store_true", help="write codes as their lookup names")
        parser.add_argument("--bom", action="store_true", help="mark CSV as UTF-8, which Excel needs")
        parser.add_argument(
            "--with", action="append", default=[], metavar="TAG", help="add a tag to an audience's members"
        )
        parser.add_argument("--group", default="", help="one group of an audience, or * for all with theirs")

    def act(self, user: User, /, **options: Any) -> None:
        from tags.audiences.exporting import shaped
        from workbench.catalog.exports import write_export
        from workbench.engine.exporting import FORMATS

        dataset = access.find(Dataset.objects.all(), user, *options["name"])
        if options["date"] and not dataset.per_date:
            raise UserError(f"--date: {dataset} is not kept per business date.")
        snapshot, target = reading.read(user, dataset, options["date"]), options["output"]
        if options["with"] or options["group"]:
            snapshot = shaped(user, snapshot, options["with"], options["names"], options["group"])
        how = {key: options[key] for key in ("raw", "names", "bom")}
        if target is None:
            write_export(user, snapshot, "csv", sys.stdout.buffer, **how)
            sys.stdout.flush()
            return
        format = target.suffix[1:].lower()
        if format not in FORMATS:
            raise UserError(
                f"-o: “{target.name}” does not end in {', '.join(f'.{known}' for known in FORMATS)}."
            )
        # A failure must leave neither half a file nor a lost one.
        partial = target.with_name(f".{uuid4().hex}.part")
        try:
            with partial.open("wb") as out, self.progress(target.name) as progress:
                write_export(user, snapshot, format, out, progress=progress, **how)
            partial.replace(target)
        except OSError as error:
            raise UserError(f"-o: {target} cannot be written: {error.strerror}.") from None
        finally:
            partial.unlink(missing_ok=True)
        self.say(f"Wrote {snapshot.version.rows:,} rows to {target}.")
