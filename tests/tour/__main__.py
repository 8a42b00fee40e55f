"""Opens every page, empty and full, and fails on what axe finds, a script error or sideways overflow."""

import argparse
import asyncio
import json
import os
import shutil
import socket
import sys
from fnmatch import fnmatch

import django
from playwright.async_api import async_playwright

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.live.conftest import QUIET, need  # noqa: E402
from tests.live.site import CHECKOUT, Site  # noqa: E402
from tests.tour import scenes, stops  # noqa: E402
from tests.tour.looking import Tourist  # noqa: E402
from workbench import assets, catalogues  # noqa: E402

RESULTS = CHECKOUT / "test-results" / "tour"
TABS = 3
STAGES = {"full": lambda home: stops.full(home) + scenes.scenes(home), "empty": stops.empty}


def furnish(stage, closed, again):
    """The home's connection and webhook point at `closed`, a port that the tour holds and does not serve."""
    folder = RESULTS / "homes" / stage
    site, left = Site(folder, untouched=True, production=False, TAGLOOM_WORKERS="1"), folder / "home.json"
    if again and left.exists():
        closed.bind(("127.0.0.1", json.loads(left.read_text())["port"]))
    else:
        closed.bind(("127.0.0.1", 0))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        site.tagloom("shell", "-c", f"from tests.tour import homes; homes.{stage}({closed.getsockname()[1]})")
    return site, json.loads(left.read_text())


async def walk(site, sessions, chosen, folder, language):
    """Gives each stop's faults."""
    found, waiting = [], iter(chosen)

    async def tab(browser):
        tourist = await Tourist.arrive(browser, site.url, sessions, language)
        for stop in waiting:
            found.append(await tourist.visit(stop, folder / stop.name.replace(":", "_")))
            print(f"{folder.name} {stop.name}", *found[-1], sep="\n    ", flush=True)

    async with async_playwright() as playwright:
        chromium = need("chromium", "chromium-browser", "google-chrome")
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        await asyncio.gather(*(tab(browser) for _ in range(TABS)))
    return found


def tour(stage, asked):
    language = "zh-CN" if asked.chinese else "en"
    with socket.socket() as closed:
        site, home = furnish(stage, closed, asked.again)
        chosen = [
            stop for stop in STAGES[stage](home) if any(fnmatch(stop.name, each) for each in asked.names)
        ]
        if not chosen:
            return []
        try:
            site.start()
            return asyncio.run(walk(site, home["sessions"], chosen, RESULTS / language / stage, language))
        finally:
            site.stop()


def main():
    parser = argparse.ArgumentParser(prog="make tour", description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="routes or scenes, such as 'tag*'")
    parser.add_argument("--only", choices=STAGES)
    parser.add_argument("--chinese", action="store_true")
    parser.add_argument("--again", action="store_true", help="use the homes that the last tour made")
    asked = parser.parse_args()
    assets.ensure()
    catalogues.compile_changed()
    found = [faults for stage in STAGES if asked.only in (None, stage) for faults in tour(stage, asked)]
    print(f"{len(found)} pages, {sum(map(len, found))} faults. The screenshots are in {RESULTS}.")
    return not found or any(found)


sys.exit(main())
