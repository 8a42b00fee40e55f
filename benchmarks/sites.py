"""An installation for the process that measures."""

import os
from pathlib import Path

import django
from django.apps import apps


def set_up(home: Path) -> None:
    if not apps.ready:
        for name in [name for name in os.environ if name.startswith("TAGLOOM_")]:
            del os.environ[name]
        os.environ.update(TAGLOOM_HOME=str(home), DJANGO_SETTINGS_MODULE="workbench.settings")
        django.setup()
        from workbench.installation import migrate  # Needs the settings.

        migrate()
