"""Opens one stop in the browser, and says what is wrong with it."""

import re

from django.conf import settings
from playwright.async_api import Error

from tests.live.site import CHECKOUT

AXE = CHECKOUT / "node_modules" / "axe-core" / "axe.min.js"
# A grid's later rows are like its first, and would take most of the time.
VIOLATIONS = """async () => {
  const { violations } = await axe.run({ exclude: [".rows tbody tr:nth-child(n+9)"] }, {
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"],
    resultTypes: ["violations"],
    preload: false,
  });
  return violations.map(({ id, nodes }) => {
    const shown = nodes.slice(0, 3).map(({ html }) => html.slice(0, 140)).join(" ");
    return `${id} (${nodes.length}): ${shown} ${nodes[0].failureSummary}`;
  });
}"""
OVERFLOWING = """() => [...document.querySelectorAll("html, dialog[open], .table-responsive")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => `overflow: ${box.localName} is ${box.scrollWidth} px wide in ${box.clientWidth}`)"""
TEXT = """() => ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).innerText"""
UNFILLED = re.compile(r"\bundefined\b|\bNaN\b|\[object \w+\]|%\(\w+\)s")


class Tourist:
    """One tab, with its own cookies."""

    def __init__(self, page, url, sessions):
        self.page, self.url, self.sessions = page, url, sessions
        self.faults, self.refused = [], None
        page.on("pageerror", lambda error: self.faults.append(f"script: {error}"))
        page.on("console", self._logged)
        page.on("dialog", lambda question: question.accept())

    @classmethod
    async def arrive(cls, browser, url, sessions, language):
        page = await browser.new_page(
            base_url=url, viewport={"width": 1280, "height": 800}, locale=language, reduced_motion="reduce"
        )
        page.set_default_timeout(60_000)
        await page.add_init_script(path=AXE)
        return cls(page, url, sessions)

    def _logged(self, message):
        if message.type == "error" and message.location["url"] != self.refused:
            self.faults.append(f"console: {message.text} {message.location['url']}")

    async def visit(self, stop, path):
        """Leaves a screenshot and the page's text at `path`."""
        self.faults, self.refused = [], stop.status != 200 and self.url + stop.url
        try:
            await self._open(stop)
            await self._look(path)
        except (Error, AssertionError) as error:
            self.faults.append(f"not visited: {error}")
        return [" ".join(fault.split()) for fault in self.faults]

    async def _open(self, stop):
        page, cookie = self.page, {"name": settings.SESSION_COOKIE_NAME, "url": self.url}
        await page.context.add_cookies([cookie | {"value": self.sessions.get(stop.who, "")}])
        answer = await page.goto(stop.url)
        assert answer.status == stop.status, f"{stop.url} gave {answer.status}"
        if not await page.evaluate("Boolean(document.doctype)"):
            assert await page.locator("#dialog-title").count(), f"{stop.url} is neither a page nor a dialog"
            await page.goto(stop.behind)
            self.faults.clear()
            await page.evaluate("(url) => htmx.ajax('GET', url, '#dialog')", stop.url)
        await page.wait_for_load_state("networkidle")
        for selector in stop.clicks:
            await page.locator(selector).first.click()
        await page.locator(stop.until).first.wait_for()
        await page.locator(".htmx-request").first.wait_for(state="detached")

    async def _look(self, path):
        page = self.page
        self.faults += await page.evaluate(VIOLATIONS) + await page.evaluate(OVERFLOWING)
        await page.screenshot(path=f"{path}.png", full_page=not await page.locator("dialog[open]").count())
        path.with_name(f"{path.name}.txt").write_text(text := await page.evaluate(TEXT))
        self.faults += [f"unfilled: {found}" for found in UNFILLED.findall(text)]
