"""Clicks Run in a real browser, on a real server and a warm worker, until the page shows the success."""

import json
import shutil
import subprocess
import sys
import time
from statistics import median

import psutil
from django.conf import settings
from django.test import Client
from playwright.sync_api import Page, sync_playwright

from benchmarks.canvas_page import QUIET
from benchmarks.scaling import MANAGE
from scheduling import jobs, publishing, registry
from scheduling.models import Job
from workbench.catalog.loading import Load
from workbench.catalog.orders import LoadOrder
from workbench.projects.accounts import site_administrator
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

CLICKS = 11
DEFINITION = {
    "kind": "dataset",
    "code": "activity",
    "method": "form",
    "source": "orders",
    "date": {"field": "day"},
    "entity": {"type": "customer", "field": "customer"},
    "metrics": [{"name": "spend", "function": "sum", "field": "amount", "window": 7}],
}
# Asking the page from outside would slow it. Its timer fires once the frame is drawn.
STOPWATCH = """
addEventListener("click", () => sessionStorage.setItem("clicked", Date.now()), true);
window.shown = new Promise((resolve) => {
  const look = () => document.querySelector("#run-state")?.textContent.includes("Succeeded")
    ? setTimeout(() => resolve((Date.now() - sessionStorage.getItem("clicked")) / 1000))
    : requestAnimationFrame(look);
  look();
});
"""


def measure(rows: int) -> None:
    user = site_administrator()
    job = _publish(user, rows)
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    session = settings.SESSION_COOKIE_NAME
    command = [sys.executable, str(MANAGE), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            address, path = server.stdout.readline().split()[-1], job.get_absolute_url()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 800})
                page.context.add_cookies(
                    [{"name": session, "value": client.cookies[session].value, "url": address}]
                )
                page.add_init_script(STOPWATCH)
                # The first clicks wait for the workers to start, and warm them.
                times = [_click(page, path) for _ in range(settings.WORKERS + CLICKS)][-CLICKS:]
            peak = max(each.memory_info().rss for each in psutil.Process(server.pid).children(recursive=True))
        finally:
            server.terminate()
    waits, works = [], []
    for run in job.runs.order_by("-pk")[:CLICKS]:
        assert run.started_at
        assert run.duration
        waits.append((run.started_at - run.created_at).total_seconds())
        works.append(run.duration.total_seconds())
    figures = {
        "Until a worker has it": median(waits),
        "The run itself": median(works),
        "From the click to the result, slowest": max(times),
        "From the click to the result, median": median(times),
        "The largest of the server's processes": peak,
    }
    print(json.dumps(figures))


def _publish(user: User, rows: int) -> Job:
    lines = (f"{row % 7},2024-03-{row % 10 + 1:02},{row}\n" for row in range(rows))
    (file := settings.SCRATCH_ROOT / "orders.csv").write_text("customer,day,amount\n" + "".join(lines))
    loaded = Load(user, "bench", file, file.name, LoadOrder(code="orders", mode="new"), work_budget()).run()
    definition = registry.kind("dataset").definition.parse(DEFINITION)
    return publishing.publish(user, loaded.dataset.project, definition, jobs.NEW).job


def _click(page: Page, path: str) -> float:
    page.goto(path)
    page.get_by_role("button", name="Run", exact=True).first.click()
    (start := page.get_by_role("button", name="Start run")).wait_for()
    time.sleep(0.5)
    start.click()
    return page.evaluate("window.shown")
