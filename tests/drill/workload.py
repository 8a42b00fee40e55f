"""Two projects with the same jobs and data, and what those jobs leave behind."""

import hashlib
import json
import os
import random
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template

from django.db import transaction
from django.db.models import Count
from django.utils import timezone
from ruamel.yaml import YAML

from etl.connections import managing
from etl.connections.models import Connection
from etl.folders.approval import approve
from etl.folders.models import ApprovedFolder
from scheduling import definition_files
from scheduling.arrivals import new_dates
from scheduling.models import Job, Run
from tests.live.site import wait_for
from tests.servers import PASSWORD, USER
from tests.workshop import Workshop
from workbench.catalog.models import Version
from workbench.keeping.verifying import verify
from workbench.projects import services
from workbench.projects.accounts import site_administrator
from workbench.projects.models import Project

PROJECTS = ("calm", "storm")
RUNS_A_DATE = 12
ORDERS_A_DATE = 1000
HEADER = "id,customer,day,amount\n"
# The jobs' latest planned time. The next is too far off to come during the drill.
LAST = (datetime.now(UTC) - timedelta(hours=12)).replace(second=0, microsecond=0)


def set_up(folder, outside, dates):
    admin, today, chance = site_administrator(), LAST.date(), random.Random(1)
    orders = [
        f"{n},{chance.randrange(500)},{today - timedelta(1 + n % dates)},{chance.randrange(-20, 200)}\n"
        for n in range(dates * ORDERS_A_DATE)
    ]
    outside.execute("CREATE TABLE orders (id int PRIMARY KEY, customer int, day date, amount int)")
    with outside.connect() as session, session.cursor().copy("COPY orders FROM STDIN CSV") as copy:
        copy.write("".join(orders))
    address = {
        "engine": "postgresql",
        "host": "127.0.0.1",
        "port": outside.port,
        "database": outside.database,
    }
    named = {"code": "outside", "name": "Outside", "username": USER, "zone": "UTC", "writable": True}
    connection = managing.save(admin, Connection(), PASSWORD, **address, **named)
    projects = [services.create_project(admin, code) for code in PROJECTS]
    for code, side in (("inbox", "readers"), ("outbox", "writers")):
        (folder / code).mkdir()
        approve(admin, ApprovedFolder(code=code, name=code, path=str(folder / code)), **{side: projects})
    for part in range(3):
        (path := folder / "inbox" / f"{part}.csv").write_text(HEADER + "".join(orders[part + 1 :: 3]))
        os.utime(path, (0, 0))  # A file that has just changed is left for the next run.
    for project in projects:
        managing.grant(admin, connection, project, "read", "public", ["orders"])
        managing.grant(admin, connection, project, "create", "public", [])
        (shop := Workshop(project, admin, folder)).load(HEADER + "".join(orders))
        shop.load(HEADER + orders[0], "fetched")
        jobs = Path(__file__).with_name("jobs.yaml").read_text()
        jobs = Template(jobs).safe_substitute(PROJECT=project.code, TIME=f"{LAST:%H:%M}")
        definition_files.apply(admin, json.dumps(YAML().load(jobs) | {"project": project.code}).encode())


def begin(project, dates):
    """As if beat had been down for that many nights."""
    since = LAST - timedelta(dates - 1, seconds=1)
    scheduled = Job.objects.filter(project__code=project, next_run_at__isnull=False)
    scheduled.update(scheduled_until=since, next_run_at=since)
    wait_for(runs(project).exists, "beat to make the runs")


def runs(project):
    return Run.objects.filter(job__project__code=project)


def unfinished(project):
    return runs(project).filter(state__in=Run.OPEN)


def has_ended(project):
    if unfinished(project).exists():
        return False
    with transaction.atomic():
        jobs = Job.objects.filter(project__code=project)
        return not (
            jobs.filter(next_run_at__lte=timezone.now()).exists()
            or unfinished(project).exists()
            or any(new_dates(job) for job in jobs.exclude(seen_version=None))
        )


def results(project):
    """A digest of the rows of each dataset, and of each of its dates."""
    shop = Workshop(Project.objects.get(code=project), site_administrator(), None)
    chains = Version.objects.filter(dataset__project=shop.project).values_list(
        "dataset__code", "business_date"
    )
    return {f"{code} {day or ''}".strip(): _digest(shop.rows(code, day)) for code, day in set(chains)}


def deliveries(project, folder, outside):
    files = (folder / "outbox").rglob(f"*{project}.*")
    found = {path.name.replace(project, ""): _digest(path.read_text().splitlines()) for path in files}
    return found | {"the outside table": _digest(outside.execute(f"SELECT * FROM {project}"))}


def _digest(rows):
    return f"{len(rows)} rows, {hashlib.sha256(repr(sorted(map(repr, rows))).encode()).hexdigest()[:12]}"


def missing(project, dates):
    automatic = Job.objects.filter(project__code=project).exclude(next_run_at=None, seen_version=None)
    owed = {(job.code, LAST.date() - timedelta(1 + back)) for job in automatic for back in range(dates)}
    return owed - set(runs(project).values_list("job__code", "business_date"))


def miscounted(found, dates):
    """Held against the data, since the calm results might be as wrong as the others."""
    owed = dict.fromkeys(("history", "synced", "fetched"), dates * ORDERS_A_DATE) | {"totals": dates}
    wrong = {code: found[code] for code, rows in owed.items() if not found[code].startswith(f"{rows} rows")}
    return wrong | {code: digest for code, digest in found.items() if digest.startswith("0 rows")}


def doubled(project):
    """Runs that were made twice for one date, and versions that are not the one write of a successful run."""
    made = runs(project).filter(trigger=Run.Trigger.SCHEDULE).values_list("job__code", "business_date")
    written = Version.objects.filter(dataset__project__code=project, runs__isnull=False)
    return [
        *made.annotate(n=Count("pk")).filter(n__gt=1),
        *written.values_list("dataset__code", "runs").annotate(n=Count("pk")).filter(n__gt=1),
        *written.exclude(runs__state=Run.State.SUCCEEDED),
    ]


def print_survey(wait):
    """Of a restored home, in a process with its settings."""
    while wait and not has_ended("storm"):
        time.sleep(0.5)
    found = {"open": unfinished("storm").count(), "faults": verify().faults}
    print(json.dumps(found | {project: results(project) for project in PROJECTS}))
