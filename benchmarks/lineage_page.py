"""Stores the lineage of a tree of tables, and times the page of its root, as a developer sees it."""

import json
import sys
import time
from statistics import median

from django.test import Client

from scheduling.lineages.models import Derivation
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.projects.models import User
from workbench.projects.services import create_project

COLUMNS = [f"column_{n}" for n in range(50)]
READERS = 5
REPEATS = 7


def measure(records: int) -> None:
    """Prints seconds by name, as JSON."""
    user = User.objects.create_user("analyst")
    project, count = create_project(user, "bench"), records // len(COLUMNS)
    owned, schema = {"project": project, "owner": user}, [[name, "integer"] for name in COLUMNS]
    tables = Dataset.objects.bulk_create(
        Dataset(code=f"table_{n}", name=f"Table {n}", schema=schema, **owned) for n in range(count + 1)
    )
    jobs = Job.objects.bulk_create(
        Job(code=f"job_{n}", name=f"Job {n}", kind_name="etl", **owned) for n in range(count)
    )
    pairs = [[name, name] for name in COLUMNS]
    Derivation.objects.bulk_create(
        Derivation(job=job, source=tables[n // READERS], target=tables[n + 1], columns=pairs)
        for n, job in enumerate(jobs)
    )
    client = Client(headers={"Host": "localhost"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    page = tables[0].url("dataset_lineage")
    addresses = {
        "The page": page,
        "A column that reaches every table": f"{page}?column={tables[0].pk}.column_0",
    }
    print(
        json.dumps(
            {name: median(_seconds(client, each) for _ in range(REPEATS)) for name, each in addresses.items()}
        )
    )


def _seconds(client: Client, address: str) -> float:
    began = time.perf_counter()
    if (status := client.get(address).status_code) != 200:
        sys.exit(f"{address} answered {status}.")
    return time.perf_counter() - began
