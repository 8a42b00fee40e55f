"""Run by `tagloom shell` in an old home. It prints what it finds there, and what new work gives."""

import json
import os
from datetime import date

from django.core.management import call_command

from etl.connections.models import Connection
from etl.connections.passwords import password_of
from scheduling import undeleting
from scheduling.models import Job, Run
from workbench.catalog import reading, writing
from workbench.catalog.models import BinEntry, Dataset
from workbench.engine.execution import rows
from workbench.projects.models import User

if backup := os.environ.get("OLD_BACKUP"):
    call_command("restore", backup)
call_command("verify")
admin, visitor = (User.objects.get(username=name) for name in ("admin", "visitor"))


def read(code, user=admin):
    found = rows(reading.read(user, Dataset.objects.get(code=code)).relation.plan)
    return sorted(" ".join(map(str, row)) for row in found)


undeleting.restore(admin, BinEntry.objects.get())
found = {
    "rows": {code: read(code) for code in Dataset.objects.values_list("code", flat=True)},
    "granted": read("orders", visitor),
    "kinds": sorted({job.shown.definition.kind for job in Job.objects.all()}),
    "runs": list(Run.objects.filter(parent=None).order_by("pk").values_list("job__code", "state")),
    "sealed": password_of(Connection.objects.get()),
    "signs_in": visitor.check_password(os.environ["OLD_PASSWORD"]),
}
call_command("run", "shop.nightly", date=date(2024, 3, 10))
found["rerun"] = read("history")
call_command("load", "later.csv", "shop.orders", "--append")
call_command("run", "shop.activity", date=date(2024, 3, 11))
found["later"] = read("spend")
writing.restore(admin, Dataset.objects.get(code="orders").versions.get(number=1))
found["first_version"] = read("orders")
print(json.dumps(found))
