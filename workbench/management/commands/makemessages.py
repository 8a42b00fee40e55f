import re
from pathlib import Path
from typing import Any

from django.core.management.commands import makemessages

from workbench import catalogues

SOURCE = ("workbench", "scheduling", "etl", "tags")
# A catalogue's folder and domain, the folders that it is made from, and their files' ending.
CATALOGUES = (
    ("pages", "django", ("templates",), "html"),
    ("pages", "djangojs", ("static/js",), "js"),
    ("messages", "django", SOURCE, "py"),
)


class Command(makemessages.Command):
    help = "Brings the translation catalogues up to date with the source, and compiles them."
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]
    roots: tuple[str, ...]

    def add_arguments(self, parser: Any) -> None:
        super().add_arguments(parser)
        parser.add_argument("--only", choices=("pages", "messages"), help="Leave the other folder alone.")
        parser.set_defaults(add_location="file", no_wrap=True, no_obsolete=True)

    def handle(self, *args: Any, **options: Any) -> None:
        for folder, domain, self.roots, ending in CATALOGUES:
            if options["only"] not in (None, folder):
                continue
            self.target = catalogues.LOCALE / folder
            languages = [path.name for path in self.target.iterdir() if path.is_dir()]
            chosen = {"domain": domain, "extensions": [ending], "locale": options["locale"] or languages}
            super().handle(*args, **options | chosen)
            for file in self.target.glob(f"*/LC_MESSAGES/{domain}.po"):
                # With the date in it, every run would change the file.
                text = re.sub(r'"POT-Creation-Date: .*\n', "", file.read_text("utf-8"))
                file.write_text(text, "utf-8")
        catalogues.compile_changed()

    def find_files(self, root: str) -> list[makemessages.TranslatableFile]:
        self.locale_paths = [str(self.target)]
        files = sorted(file for root in self.roots for file in Path(root).rglob(f"*{min(self.extensions)}"))
        return [self.translatable_file_class(str(file.parent), file.name, str(self.target)) for file in files]
