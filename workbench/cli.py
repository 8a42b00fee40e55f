"""`tagloom` and `manage.py`."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from workbench import assets
from workbench.engine.errors import UserError

# Django's own commands that are of no use on an empty database, or without the browser libraries.
NEED_DATABASE = {"changepassword", "createsuperuser", "dbshell", "dumpdata", "runserver", "shell"}
NEED_ASSETS = {"collectstatic", "runserver", "serve", "web"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "workbench.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        django.setup()
        if command in NEED_ASSETS:
            assets.ensure()
    except (ImproperlyConfigured, assets.AssetError) as error:
        sys.exit(f"Error: {error}")
    if command in (*NEED_DATABASE, "migrate"):
        from workbench.installation import migrate, refuse_newer  # Needs the settings.

        try:
            migrate() if command in NEED_DATABASE else refuse_newer()
        except UserError as error:
            sys.exit(f"Error: {error}")
    execute_from_command_line(sys.argv)
