import os
import shutil

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from tests.live import pages
from tests.live.site import CHECKOUT, Site

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WAIT_MS = 30_000


def need(*programs):
    found = next(filter(None, map(shutil.which, programs)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs[0]} is not on the PATH.")
    return found


@pytest.fixture(name="need")
def need_fixture():
    return need


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    site.stop()


# Playwright runs an event loop, under which Django refuses queries: it must end with its module.
@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def open_page(browser, request):
    """Opens pages, and fails the test on a script error, a blocked resource or a request to another host."""
    contexts, faults = [], []

    def open_page(site, **options):
        context = browser.new_context(base_url=site.url, viewport={"width": 1280, "height": 800}, **options)
        context.set_default_timeout(WAIT_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda message: "Content Security" in message.text and faults.append(message.text)
        )
        context.on(
            "request", lambda sent: sent.url.startswith((site.url, "data:")) or faults.append(sent.url)
        )
        context.on("response", lambda answer: answer.status >= 500 and faults.append(answer.url))
        contexts.append(context)
        return context.new_page()

    failures = request.session.testsfailed
    yield open_page
    for number, context in enumerate(contexts):
        if request.session.testsfailed > failures and context.pages:
            path = CHECKOUT / "test-results" / f"{request.node.name}-{number}.png"
            context.pages[0].screenshot(path=path, full_page=True)
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory, browser):
    site = Site(tmp_path_factory.mktemp("demo"), untouched=True, production=False)
    shutil.copytree(_demo_home(tmp_path_factory), site.home)
    try:
        site.start("--demo")
        page = browser.new_page()
        pages.choose_password(page, site.welcome_link())
        page.close()
        yield site
    finally:
        site.stop()


def _demo_home(tmp_path_factory):
    """Made once, for all modules and all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "first-demo"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            site = Site(tmp_path_factory.mktemp("making-demo"), production=False)
            try:
                site.start("--demo")
            finally:
                site.stop()
            site.folder.rename(folder)
    return folder / "home"
