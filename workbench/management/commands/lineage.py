from argparse import ArgumentParser
from io import BytesIO
from typing import Any

import pyarrow as pa

from scheduling.lineages.recording import MAX_RECORDS
from scheduling.lineages.sight import Sight
from scheduling.models import Job
from workbench.engine.errors import UserError
from workbench.engine.exporting import export
from workbench.engine.lineage import Flow
from workbench.engine.types import TEXT, Field
from workbench.management.base import UserCommand, full_name
from workbench.projects import access
from workbench.projects.models import User


class Command(UserCommand):
    help = "Prints, as CSV, the columns whose values flow into each output column of a published job."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=full_name, help="project.code")

    def act(self, user: User, /, **options: Any) -> None:
        job, sight = access.find(Job.objects.all(), user, *options["name"]), Sight(user)
        if not job.published:
            raise UserError(f"{job} is not published, so it has no lineage yet.")
        outside = job.kind.outside_flows(job, user)
        flows, fields = [*sight.flows_of(job), *outside], [Field(name, TEXT) for name in Flow._fields]
        table = pa.table(
            {
                name: pa.array([getattr(each, name) or None for each in flows], pa.large_string())
                for name in Flow._fields
            }
        )
        export("csv", fields, [table], out := BytesIO())
        self.stdout.write(out.getvalue().decode())
        if not ((stored := job.derivations.count()) or outside):
            self.say(f"{job} writes nothing that it has read, or has over {MAX_RECORDS:,} lineage records.")
        elif stored > sight.derivations.filter(job=job).count():
            self.say(f"What concerns datasets that {user.username} may not view is left out.")
