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

parser = argparse.ArgumentParser(prog="drill", description=__doc__)
parser.add_argument(
    "--short", action="store_true", help="two dates, each fault once, and no judging of speed"
)
short = parser.parse_args().short
signal.signal(signal.SIGTERM, signal.default_int_handler)

with (
    tempfile.TemporaryDirectory(prefix="tagloom-drill-") as folder,
    small_disk(Path(folder, "disk")) as disk,
    postgresql_server(durable=True) as postgresql,
    redis_server() as broker,
):
    for name in [name for name in os.environ if name.startswith(("TAGLOOM_", "CELERY_"))]:
        del os.environ[name]
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "workbench.settings",
        "TAGLOOM_HOME": str(disk.path / "home"),
        "TAGLOOM_DATABASE_URL": postgresql.new_database().url,
        "TAGLOOM_BROKER_URL": broker.url,
        "TAGLOOM_WORKERS": "1" if short else "2",
        "TAGLOOM_RUNS_AT_ONCE": "2" if short else "3",
        "TAGLOOM_SILENCE_SECONDS": "5",
    }
    django.setup()
    from tests.drill.drill import Drill

    passed = Drill(Path(folder), disk, postgresql, broker, short).run()
sys.exit(0 if passed else 1)
