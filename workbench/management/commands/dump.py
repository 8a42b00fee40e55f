from argparse import ArgumentParser
from typing import Any

from scheduling import definition_files
from workbench.engine.errors import UserError
from workbench.management.base import UserCommand
from workbench.projects import access
from workbench.projects.models import User


class Command(UserCommand):
    help = "Prints a project's published definitions in the form that apply reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def act(self, user: User, /, **options: Any) -> None:
        project = access.projects_of(user).filter(code=options["project"]).first()
        if project is None:
            raise UserError(f"There is no project “{options['project']}”.")
        self.stdout.write(definition_files.dump(user, project))
