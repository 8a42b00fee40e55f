"""A whole run of a full sync, against the same server's own COPY of the table to a file."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from etl.connections import managing
from etl.connections.models import Connection
from etl.sync.definition import SyncDefinition
from scheduling import jobs, publishing, runs
from scheduling.attempts import Attempt
from scheduling.models import Job
from tests.servers import PASSWORD, USER, postgresql_server
from workbench.projects.models import User
from workbench.projects.services import create_project

REPEATS = 3
COLUMNS = {
    "id": ("integer", "n::bigint"),
    "customer": ("integer", "(n::bigint * 7919 % 1000003)::int"),
    "product": ("text", "'Product ' || n % 4000"),
    "amount": ("decimal(12,2)", "(n % 100000 / 100.0)::numeric(12,2)"),
    "placed": ("timestamp", "timestamptz '2024-01-01' + n * interval '3 seconds'"),
    "paid": ("boolean", "n % 7 > 0"),
}


def measure(rows: int) -> None:
    """Prints seconds by name, as JSON. The last is the one to beat."""
    with postgresql_server() as server:
        selected = ", ".join(f"{value} AS {name}" for name, (_, value) in COLUMNS.items())
        made = f"CREATE UNLOGGED TABLE orders AS SELECT {selected} FROM generate_series(1, {rows}) n"
        [(folder,)] = server.execute(made, "VACUUM orders", "SHOW data_directory")
        job, copy = _publish(server.port), f"COPY orders TO '{Path(folder, 'orders.csv')}' (FORMAT csv)"
        ours, theirs = [], []
        for _ in range(REPEATS):
            ours.append(_timed(lambda: _run(job, rows)))
            theirs.append(_timed(lambda: server.execute(copy)))
    (seconds, cpu_seconds), (baseline, _) = min(ours), min(theirs)
    print(json.dumps({"Sync": seconds, "Its CPU time, less the server's": cpu_seconds, "COPY": baseline}))


def _publish(port: int) -> Job:
    user = User.objects.create_superuser("admin")
    project = create_project(user, "bench", timezone="Europe/London")
    address = {"engine": "postgresql", "host": "127.0.0.1", "port": port, "database": "postgres"}
    connection = managing.save(
        user, Connection(), PASSWORD, code="shop", username=USER, zone="UTC", **address
    )
    managing.grant(user, connection, project, "read", "public", ["orders"])
    table = {"connection": "shop", "schema": "public", "name": "orders"}
    columns = {name: type for name, (type, _) in COLUMNS.items()}
    definition = SyncDefinition.parse({"kind": "sync", "code": "orders", "table": table, "columns": columns})
    return publishing.publish(user, project, definition, jobs.NEW).job


def _run(job: Job, rows: int) -> None:
    run = runs.create_run(job.owner, job, runs.RunOrder(job.project.yesterday()), foreground=True)
    attempt = Attempt.claim(run.pk)
    assert attempt
    attempt.execute()
    assert run.written.get().rows == rows


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    began, cpu_began = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - cpu_began
