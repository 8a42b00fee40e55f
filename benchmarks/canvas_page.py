"""Opens a canvas in a real browser, and times dragging, panning and editing it."""

import json
import shutil
import subprocess
import sys
import time
from statistics import median

from django.conf import settings
from django.test import Client
from playwright.sync_api import Page, sync_playwright

from benchmarks.scaling import MANAGE
from etl.canvas.definition import CanvasDefinition
from scheduling import jobs
from workbench.catalog.loading import Load
from workbench.catalog.orders import LoadOrder
from workbench.projects.accounts import site_administrator
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

BRANCHES = 8
FRAMES = 60
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
NEXT_FRAME = "() => new Promise(requestAnimationFrame)"


def measure(nodes: int) -> None:
    user = site_administrator()
    path = _save_canvas(user, nodes)
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    session = settings.SESSION_COOKIE_NAME
    command = [sys.executable, str(MANAGE), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().split()[-1]
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 800})
                page.context.add_cookies(
                    [{"name": session, "value": client.cookies[session].value, "url": address}]
                )
                print(json.dumps(_figures(page, path, last=f"n{nodes - 1}")))
        finally:
            server.terminate()


def _save_canvas(user: User, count: int) -> str:
    (file := settings.SCRATCH_ROOT / "source.csv").write_text("id,amount\n1,2\n")
    table = (
        Load(user, "bench", file, file.name, LoadOrder(code="source", mode="new"), work_budget())
        .run()
        .dataset
    )
    formulas = (
        {
            "id": f"n{n}",
            "op": "formula",
            "from": [f"n{max(n - BRANCHES, 0)}"],
            "columns": {"x": f"amount + {n}"},
        }
        for n in range(1, count)
    )
    nodes = [{"id": "n0", "op": "input", "dataset": "source"}, *formulas]
    definition = CanvasDefinition.parse({"kind": "etl", "code": "wide", "nodes": nodes})
    return jobs.save_draft(user, table.project, definition, jobs.NEW).url("canvas_edit")


def _figures(page: Page, path: str, last: str) -> dict[str, float]:
    # The server and its worker are still importing.
    page.goto(path)
    time.sleep(8)
    began = time.perf_counter()
    page.goto(path)
    node = page.locator(f'.x6-node[data-cell-id="{last}"] .face')
    box, sheet = node.bounding_box(), page.get_by_role("application").bounding_box()
    assert box
    assert sheet
    figures = {"Opening": time.perf_counter() - began}
    figures["A frame, dragging a node"] = _frame(
        page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    )
    began = time.perf_counter()
    page.get_by_text("Draft saved").wait_for()
    figures["From an edit until it is checked and saved"] = time.perf_counter() - began
    figures["A frame, panning"] = _frame(page, sheet["x"] + sheet["width"] - 10, sheet["y"] + 10)
    return figures


def _frame(page: Page, x: float, y: float) -> float:
    """The median time from a mouse move until the frame that shows it."""
    page.mouse.move(x, y)
    page.mouse.down()
    times = []
    for step in range(1, FRAMES + 1):
        began = time.perf_counter()
        page.mouse.move(x - 2 * step, y + step)
        page.evaluate(NEXT_FRAME)
        times.append(time.perf_counter() - began)
    page.mouse.up()
    return median(times)
