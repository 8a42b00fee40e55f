"""`make drill`. All that it starts is on loopback and in temporary folders, and ends with it."""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path

import django

from tests.drill.disk import small_disk
from tests.servers import postgresql_server, redis_server

MINUTES = 15
STOPS = dict.fromkeys((signal.SIGINT, signal.SIGTERM, signal.SIGHUP), "it was interrupted")
STOPS[signal.SIGALRM] = f"it took over {MINUTES} minutes"

parser = argparse.ArgumentParser(prog="drill", description=__doc__)
parser.add_argument("--short", action="store_true", help="two nights, five faults, and no judging of speed")
short = parser.parse_args().short


def stop(number, _):
    """Only once, so that nothing cuts the clearing up short."""
    for each in STOPS:
        signal.signal(each, lambda *_: None)
    sys.exit(f"The drill FAILED: {STOPS[number]}.")


for number in STOPS:
    signal.signal(number, stop)
signal.alarm(60 * MINUTES)

with (
    tempfile.TemporaryDirectory(prefix="tagloom-drill-") as folder,
    small_disk(Path(folder, "disk")) as disk,
    postgresql_server(durable=True) as postgresql,
    redis_server() as broker,
):
    database = postgresql.new_database()
    for name in [name for name in os.environ if name.startswith(("TAGLOOM_", "CELERY_"))]:
        del os.environ[name]
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "workbench.settings",
        "TAGLOOM_HOME": str(disk.path / "home"),
        "TAGLOOM_DATABASE_URL": database.url,
        "TAGLOOM_BROKER_URL": broker.url,
        "TAGLOOM_WORKERS": "1" if short else "2",
        "TAGLOOM_RUNS_AT_ONCE": "2" if short else "3",
        "TAGLOOM_SILENCE_SECONDS": "5",
    }
    django.setup()
    from tests.drill.drill import Drill

    (drill := Drill(Path(folder), disk, database, broker, short)).run()
    if not disk.can_fill:
        drill.say("NOT DRILLED: a full disk, since this account may not mount a tmpfs.")
drill.say("The drill passed." if drill.passed else "The drill FAILED.")
sys.exit(not drill.passed)
