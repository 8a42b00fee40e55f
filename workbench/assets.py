"""Copies the browser libraries that `package.json` pins into `static/vendor/`.

The build hook loads this file by its path, so it imports the standard library alone.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
MANIFESTS = ("package.json", "package-lock.json", ".npmrc")


class AssetError(Exception):
    pass


def ensure() -> None:
    """Does nothing in an installed package, or if the copies are current."""
    if not (CHECKOUT / "workbench" / "build_hook.py").exists():
        return
    vendor = CHECKOUT / "static" / "vendor"
    digest = hashlib.sha256(b"".join((CHECKOUT / name).read_bytes() for name in MANIFESTS)).hexdigest()
    stamp = vendor / "manifests.sha256"
    if stamp.exists() and stamp.read_text() == digest:
        return
    with tempfile.TemporaryDirectory() as folder:
        modules = _install(Path(folder))
        shutil.rmtree(vendor, ignore_errors=True)
        for package, files in json.loads((CHECKOUT / "package.json").read_text())["vendor"].items():
            target = vendor / package.removeprefix("@").replace("/", "-")
            target.mkdir(parents=True)
            for file in files:
                shutil.copy(modules / package / file, target)
    stamp.write_text(digest)


def _install(folder: Path) -> Path:
    npm = shutil.which("npm")
    if npm is None:
        raise AssetError("Building Tagloom from source needs Node.js with npm. A built wheel does not.")
    print("Fetching the browser libraries with npm…", file=sys.stderr)
    for name in MANIFESTS:
        shutil.copy(CHECKOUT / name, folder)
    command = [npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise AssetError(f"npm could not fetch the browser libraries:\n{done.stderr}")
    return folder / "node_modules"
