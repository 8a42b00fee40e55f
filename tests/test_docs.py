import re
from pathlib import Path
from typing import get_args

import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from etl.operators import OPERATORS
from scheduling.definition_files import NOT_JOBS, DefinitionFile, apply
from scheduling.definitions import JobDefinition
from scheduling.registry import KINDS
from scheduling.workflows.nodes import NODE_KINDS
from workbench.engine.definitions import Definition

ROOT = Path(__file__).parent.parent
INVOICES = """InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID,Country
C1,2,2024-03-10 08:00:00,2.55,17850.0,EIRE
"""


def test_every_setting_is_documented_and_every_documented_one_exists():
    read, documented = (
        set(re.findall(r"TAGLOOM_[A-Z_]+", (ROOT / path).read_text()))
        for path in ("workbench/settings.py", "docs/settings.md")
    )
    assert read == documented


def text(page):
    return (ROOT / f"docs/{page}.md").read_text()


def sections(page):
    """By heading, without its backticks."""
    parts = re.split(r"^##+ (.*)\n", text(page), flags=re.MULTILINE)[1:]
    return {heading.strip("`"): body for heading, body in zip(parts[::2], parts[1::2], strict=True)}


def words_in_code(markdown):
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"```.*?```|`.*?`", markdown, re.DOTALL))))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        (page.parent / path if path else page, anchor)
        for page in pages
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text())
    ]
    assert len(links) > len(pages)
    assert [(to, at) for to, at in links if not to.exists() or (at and at not in anchors(to))] == []


def test_the_readme_leads_to_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+)\.md\)", (ROOT / "README.md").read_text()))
    assert listed == {page.stem for page in ROOT.glob("docs/*.md")}


def test_every_command_is_documented_with_its_options():
    rows = re.findall(r"^\| (`(\w+).*)", text("command-line"), re.MULTILINE)
    commands = {name for name, app in get_commands().items() if app == "workbench"}
    assert {name for _, name in rows} == commands

    def options(command):
        return {
            each.option_strings[0] for each in command.create_parser("", "")._actions if each.option_strings
        }

    for name in commands - {"makemessages"}:
        said = (
            sections("loading")["Options"]
            if name == "load"
            else " ".join(row for row, of in rows if of == name)
        )
        documented = {word for word in words_in_code(said) if word[0] == "-"}
        own = options(load_command_class("workbench", name)) - options(BaseCommand()) - {"--as"}
        assert documented - {"-"} == own, name


def keys(model):
    return {field.alias or name for name, field in model.model_fields.items() if not field.exclude}


def models_in(annotation, found):
    if isinstance(annotation, type) and issubclass(annotation, Definition):
        inner = [] if annotation in found else [f.annotation for f in annotation.model_fields.values()]
        found.add(annotation)
    else:
        inner = get_args(annotation)
    for each in inner:
        models_in(each, found)
    return found


def keys_within(*models):
    return {key for model in models for each in models_in(model, set()) for key in keys(each)}


def variants(model):
    """A definition with methods has a subclass for each."""
    return [model, *(each for child in model.__subclasses__() for each in variants(child))]


def listed_keys(section):
    """Those in the first column of its first table."""
    table = re.search(r"^\| Key.*\n((?:\|.*\n)+)", section, re.MULTILINE)[1]
    return words_in_code(" ".join(row.split("|")[1] for row in table.splitlines()))


def test_the_reference_has_every_kind_and_exactly_its_keys():
    reference = sections("definitions")
    kinds = {name: kind.definition for name, kind in KINDS.items()} | NOT_JOBS
    assert {heading for heading in reference if heading.islower()} == set(kinds)
    assert listed_keys(reference["The file"]) == keys(DefinitionFile)
    assert listed_keys(reference["Every object"]) == keys(JobDefinition)
    shared = reference["Every object"] + reference["Shared shapes"]
    assert keys_within(JobDefinition) <= words_in_code(shared + text("scheduling") + text("alerts"))
    for name, model in kinds.items():
        models = variants(model)
        assert listed_keys(reference[name]) == set().union(*map(keys, models)) - keys(JobDefinition), name
        inner = [
            f.annotation
            for m in models
            for key, f in m.model_fields.items()
            if key not in keys(JobDefinition)
        ]
        inner += [kind.settings for kind in NODE_KINDS.values() if name == "workflow"]
        said = shared + reference[name] + (text("data-checks") if name == "checks" else "")
        assert keys_within(*inner) - words_in_code(said) == set(), name


def test_every_operator_has_its_keys_documented():
    conditions = sections("definitions")["Shared shapes"]
    described = {
        found[1]: body for body in sections("operators").values() if (found := re.search(r"op: (\w+)", body))
    }
    assert set(described) == set(OPERATORS)
    undocumented = {
        name: keys_within(operator.settings)
        - words_in_code(described[name] + conditions * (name == "filter"))
        for name, operator in OPERATORS.items()
    }
    assert {name: missing for name, missing in undocumented.items() if missing} == {}


@pytest.mark.parametrize(
    ("page", "job", "result"),
    [
        ("definitions", "customer_activity", "orders"),
        ("smart-etl", "clean_sales", "sales"),
        ("sql", "big_orders_daily", "big_orders"),
        ("tags", "activity", "spend"),
        ("workflows", "nightly", "history"),
    ],
)
def test_an_example_definition_file_runs(shop, page, job, result):
    retail = shop.elsewhere(shop.user, "retail")
    retail.load(INVOICES, code="invoices")
    [example] = re.findall(r"```yaml\n(.*?)```", text(page), re.DOTALL)
    apply(shop.user, example.encode())
    retail.run(job)
    assert [17850 in row for row in retail.rows(result)] == [True]
