"""What Tagloom's commands share: a home that is ready, a user to act as, and errors without a traceback."""

import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

from django.core.management import BaseCommand, CommandError

from workbench.engine.errors import UserError
from workbench.engine.names import check_code
from workbench.installation import migrate
from workbench.projects import access
from workbench.projects.accounts import site_administrator
from workbench.projects.models import User


class TagloomCommand(BaseCommand):
    # The checks would import every page, and with them the data stack.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate()
            return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(str(error)) from None
        except BrokenPipeError:
            # The reader has left, as `head` does. Python would try to flush again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except OSError as error:
            raise CommandError(f"{error.filename or 'A file'}: {error.strerror}.") from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


class UserCommand(TagloomCommand):
    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> Any:
        parser: ArgumentParser = super().create_parser(prog_name, subcommand, **options)
        parser.add_argument("--as", dest="username", help="act as this user, not as the site administrator")
        return parser

    def handle(self, *args: Any, username: str | None, **options: Any) -> None:
        user = access.people().filter(username=username).first() if username else site_administrator()
        if user is None:
            raise UserError(f"--as: there is no active user “{username}”.")
        self.act(user, **options)

    def act(self, user: User, /, **options: Any) -> None:
        raise NotImplementedError

    @contextmanager
    def progress(self, label: str) -> Iterator[Callable[[float], None]]:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
            task = bar.add_task(escape(label), total=1)
            yield lambda share: bar.update(task, completed=share)


def full_name(text: str) -> tuple[str, str]:
    project, dot, code = text.partition(".")
    try:
        if not dot:
            raise UserError(f"“{text}” is not a full name. Write project.code, such as retail.invoices.")
        return check_code(project), check_code(code)
    except UserError as error:
        raise ArgumentTypeError(error) from None


def iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a date. Write it like 2024-03-10.") from None


def add_range(parser: ArgumentParser) -> None:
    for flag, name in (("--from", "first"), ("--to", "last")):
        parser.add_argument(flag, dest=name, type=iso_date, required=True, metavar="YYYY-MM-DD")


@contextmanager
def interruptible(cancel: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C or SIGTERM cancels the work, so that no worker takes it up later."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        with suppress(UserError):
            cancel()
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)
