import re

from scheduling.submitting import gate

COPY = "CREATE OR REPLACE TABLE copied AS SELECT customer, amount FROM orders"


def script(sql=COPY, **changes):
    return {"kind": "sql", "code": "script", "sql": sql} | changes


def go_through(proposal):
    """The steps of the Submitting Log, up to the first that stops it."""
    steps = []
    for name in gate.STEPS:
        steps.append(gate.take_step(proposal, name))
        if steps[-1].report.verdict.stops:
            break
    return steps


def outcome(proposal):
    last = go_through(proposal)[-1]
    return last.name, last.report.verdict


def text_of(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.text).split())
