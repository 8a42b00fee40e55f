"""Makes the fixture of a new format: `python -m tests.keeping.homes.make`. It needs PostgreSQL.

The archive has a home, and a backup of it. One that exists is never made again: its worth is its age.
"""

import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import django

HERE = Path(__file__).parent
KEPT = ("data", "format", "installation", "secret_key", "tagloom.sqlite3")
RUN = ("people", "fetch", "clean", "nightly", "east_total", "activity", "tier", "best", "send")


def main(folder):
    for name in [name for name in os.environ if name.startswith("TAGLOOM_")]:
        del os.environ[name]
    os.environ |= {"TAGLOOM_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "workbench.settings"}
    django.setup()
    from django.core.management import call_command
    from django.db import connection

    from tests.servers import postgresql_server
    from workbench import home, installation

    if (target := HERE / f"format-{home.FORMAT}.tar.xz").exists():
        sys.exit(f"{target.name} exists, and is never made again.")
    installation.migrate()
    with postgresql_server() as outside:
        fill(folder, outside)
    call_command("backup", folder / "backup.tar")
    connection.close()
    with closing(sqlite3.connect(database := folder / "home" / "tagloom.sqlite3")) as stored:
        stored.execute("VACUUM")
    assert not any(str(path).encode() in database.read_bytes() for path in (folder, Path.cwd()))
    with tarfile.open(target, "w:xz") as tar:
        for name in ("backup.tar", *(f"home/{each}" for each in KEPT)):
            tar.add(folder / name, name, filter=anonymous)


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def fill(folder, outside):
    from etl.connections import managing
    from etl.connections.models import Connection
    from etl.folders.approval import approve
    from etl.folders.models import ApprovedFolder
    from scheduling import definition_files, deleting, registry
    from scheduling.models import Job
    from tests.live.pages import PASSWORD
    from tests.servers import PASSWORD as SEALED
    from tests.servers import USER
    from tests.workshop import DAY, ORDERS, Workshop
    from workbench.engine.conditions import parse_condition
    from workbench.keeping.erasure import orders, work
    from workbench.projects import access, services
    from workbench.projects.accounts import site_administrator
    from workbench.projects.limits import Limits
    from workbench.projects.models import Role, User

    admin = site_administrator()
    shop = Workshop(
        project := services.create_project(admin, "shop", timezone="Europe/London"), admin, folder
    )
    services.set_role(
        admin, project, visitor := User.objects.create_user("visitor", "", PASSWORD), Role.VISITOR
    )

    outside.execute("CREATE TABLE people (customer, name) AS VALUES (1, 'One'), (2, '二')")
    address = {
        "engine": "postgresql",
        "host": "127.0.0.1",
        "port": outside.port,
        "database": outside.database,
    }
    named = {"code": "outside", "name": "Outside", "username": USER, "zone": "UTC"}
    connection = managing.save(admin, Connection(), SEALED, **address, **named)
    managing.grant(admin, connection, project, "read", "public", ["people"])
    (exchange := folder / "exchange").mkdir()
    (exchange / "in.csv").write_text("price,at\n1.25,2024-03-10 08:30:00\n")
    os.utime(exchange / "in.csv", (0, 0))  # A file that has just changed is left for the next run.
    approved = ApprovedFolder(code="exchange", name="Exchange", path=str(exchange))
    approve(admin, approved, readers=[project], writers=[project])

    shop.load("price,at\n0.50,2024-03-09 00:00:00\n", "fetched")
    shop.load(ORDERS)
    table = shop.load(
        "customer,day,amount,region\n3,2024-03-10,19,east\n4,2024-03-10,1,east\n", mode="append"
    )
    orders.mark(admin, table, table.fields[0], "customer")
    work.carry_out(orders.request(admin, project, "customer", "4").pk)
    deleting.delete_table(admin, shop.load("n\n42\n", "binned"))
    east = Limits.of(
        ["customer", "amount"], parse_condition({"field": "region", "op": "eq", "value": "east"})
    )
    access.grant(admin, table, visitor, access.Action.READ, east)

    definition_files.apply(admin, (HERE / "definitions.yaml").read_bytes())
    assert set(Job.objects.values_list("kind_name", flat=True)) == set(registry.KINDS)
    for code, day in [("nightly", DAY.replace(day=9)), *((code, DAY) for code in RUN)]:
        assert (run := shop.run(code, day)).state == "succeeded", f"{code}: {run.error}"
    ApprovedFolder.objects.update(path="/srv/tagloom/exchange")


if __name__ == "__main__":
    try:
        main(made_in := Path(tempfile.mkdtemp()))
    finally:
        shutil.rmtree(made_in)
