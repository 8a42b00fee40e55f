"""What a person does on Tagloom's pages."""

from playwright.sync_api import expect

PASSWORD = "warp-and-weft-42"


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def choose_password(page, welcome_link):
    page.goto(welcome_link)
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.get_by_label("New password confirmation").fill(PASSWORD)
    button(page, "Set password and sign in").click()
    expect(page.get_by_role("banner")).to_contain_text("admin")


def sign_in(page, username="admin"):
    page.goto("/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    expect(page.get_by_role("banner")).to_contain_text(username)


def type_in_picker(label, typed):
    """A picker takes keys only once it has opened, a moment after the click."""
    label.click()
    expect(label.page.locator(".ts-wrapper.focus.input-active:not(.input-hidden)")).to_be_visible()
    label.page.keyboard.type(typed)


def pick(page, label, typed):
    """Types into a searchable picker, and takes its first offer."""
    type_in_picker(page.locator("label", has_text=label).first, typed)
    page.locator(".ts-dropdown:visible .active", has_text=typed).click()


def choose_source(page, name):
    with page.expect_response(lambda answer: "action=source" in (answer.request.post_data or "")):
        pick(page, "Source Table", name)
    expect(page.get_by_text("Metric Configuration")).to_be_visible()


def add_metrics(page, field, *functions):
    """In each of the four usual windows."""
    button(page, "+ Add Several").click()
    page.get_by_label("Field to measure").select_option(field)
    for function in functions:
        page.get_by_role("checkbox", name=function, exact=True).check()
    button(page, f"Add {4 * len(functions)} metrics").click()


def add_condition(scope, field, operator):
    button(scope, "+ Add Filter Condition").last.click()
    scope.get_by_label("Field", exact=True).last.select_option(field)
    scope.get_by_label("Operator").last.select_option(label=operator)


def cells(row):
    return [text.strip() for text in row.get_by_role("cell").all_inner_texts()]


def grid_rows(page):
    return page.get_by_role("region", name="Rows").locator("tbody tr")


def complete(page, typed, offer):
    """Ace narrows its offers a moment after each key, and until then would replace too little of the word."""
    page.keyboard.type(typed)
    chosen = page.locator(".ace_autocomplete .ace_selected")
    expect(chosen.locator(".ace_completion-highlight")).to_have_text([typed])
    expect(chosen).to_contain_text(offer)
    page.keyboard.press("Enter")


def submit(page):
    """In the open Submitting Log."""
    button(page.locator("#dialog"), "OK and Submit").click()
    button(page.locator("#dialog"), "Done").click()
