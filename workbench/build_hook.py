"""Puts the templates, the static files, the browser libraries and the translations inside the wheel."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AssetsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel":
            return
        runpy.run_path(str(Path(self.root, "workbench", "assets.py")))["ensure"]()
        runpy.run_path(str(Path(self.root, "workbench", "catalogues.py")))["compile_changed"]()
        if version != "editable":
            build_data["force_include"] |= {name: f"workbench/{name}" for name in ("templates", "static")}
