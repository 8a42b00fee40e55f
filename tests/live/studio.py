"""What a person does on the Smart ETL canvas, with the mouse."""

from playwright.sync_api import expect

from tests.live.pages import button, link


class Studio:
    def __init__(self, page):
        self.page = page
        self.panel = page.get_by_role("complementary", name="Node settings")
        self.preview = page.get_by_role("region", name="Preview")
        self.sheet = page.get_by_role("application")

    @classmethod
    def new(cls, page, name):
        link(page, "Smart ETL").click()
        button(page, "New Smart ETL").click()
        page.get_by_label("ETL Name").fill(name)
        button(page, "Create").click()
        expect(page.get_by_text("here from the left to begin")).to_be_visible()
        return cls(page)

    def node(self, id):
        return self.sheet.locator(f'.x6-node[data-cell-id="{id}"]')

    def line(self, source, target):
        return self.sheet.locator(f'.x6-edge[data-cell-id^="{source}>{target}:"] path').nth(1)

    def at(self, across, down):
        """A point of the board, in hundredths of its size."""
        box = self.sheet.bounding_box()
        return box["x"] + box["width"] * across / 100, box["y"] + box["height"] * down / 100

    @staticmethod
    def middle(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)
        self.page.mouse.up()

    def drop(self, operator, point):
        offer = button(self.page.get_by_role("navigation", name="Operators"), operator)
        offer.scroll_into_view_if_needed()
        self.drag(self.middle(offer), point)
        expect(self.panel.get_by_placeholder(operator, exact=True)).to_be_visible()

    def connect(self, source, target, port=0):
        ends = ((source, "out"), (target, f"in{port}"))
        self.drag(*(self.middle(self.node(id).locator(f'[port="{name}"]')) for id, name in ends))
        expect(self.line(source, target)).to_be_attached()
        self.saved()

    def add(self, operator, point, id, *sources):
        self.drop(operator, self.at(*point))
        for port, source in enumerate(sources):
            self.connect(source, id, port)

    def saved(self):
        expect(self.page.locator("#saved")).to_have_text("Draft saved")

    def choose(self, id):
        self.node(id).locator(".face").click()

    def pick(self, label, *options):
        self.panel.locator("label", has_text=label).first.click()
        for option in options:
            self.panel.get_by_role("option").filter(visible=True).get_by_text(option, exact=True).click()
        self.page.keyboard.press("Tab")

    def select(self, label, value, scope=None):
        (scope or self.panel).get_by_label(label, exact=True).select_option(value)

    def type(self, label, text, scope=None):
        (box := (scope or self.panel).get_by_label(label, exact=True)).fill(text)
        box.blur()

    def write_code(self, text):
        self.panel.locator(".code-box textarea").last.focus()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def row(self, noun, number):
        button(self.panel, f"+ Add {noun}").click()
        return self.panel.get_by_role("group", name=f"{noun} {number}", exact=True)

    def shows(self, text):
        expect(self.preview).to_contain_text(text)
