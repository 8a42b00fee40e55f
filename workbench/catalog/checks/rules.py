"""Adding, changing, deleting and copying a dataset's rules, and testing them on request."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext

from workbench.catalog import reading
from workbench.catalog.checks import binding, history, volumes
from workbench.catalog.checks.definitions import MAX_RULES, ChecksDefinition, RuleDefinition
from workbench.catalog.checks.evaluating import Subject, evaluate
from workbench.catalog.checks.models import Examination, Result, Rule
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.ui.words import in_english


def _fitted(dataset: Dataset, definition: RuleDefinition) -> Rule:
    if dataset.view_of_id:
        raise UserError(
            gettext("{dataset} stores no rows of its own. Put the rule on {stored}.").format(
                dataset=dataset, stored=dataset.stored
            )
        )
    types = binding.types_for(definition, reading.structure(dataset), dataset.project.today())
    return Rule(dataset=dataset, data=definition.dump(), types=types)


@in_english()
def _described(rule: Rule) -> str:
    return f"the {'blocking' if rule.definition.blocks else 'warning'} check “{rule}”"


@transaction.atomic
def save_rule(user: User, dataset: Dataset, definition: RuleDefinition, old: Rule | None = None) -> Rule:
    access.require(user, Action.WRITE, dataset)
    access.require(user, Action.READ, dataset)  # Whether a rule of one's choosing holds tells of the rows.
    rule, others = _fitted(dataset, definition), [each for each in dataset.rules.all() if each != old]
    if len(others) >= MAX_RULES:
        raise UserError(gettext("A dataset has at most {max_rules} rules.").format(max_rules=MAX_RULES))
    if any(other.data == rule.data for other in others):
        raise UserError(
            (
                gettext("{dataset} already has the blocking check “{rule}”.")
                if rule.definition.blocks
                else gettext("{dataset} already has the warning check “{rule}”.")
            ).format(dataset=dataset, rule=rule)
        )
    if old is None:
        audit.record(user, dataset.project, f"Added {_described(rule)} to {dataset}")
    elif (old.data, old.types) == (rule.data, rule.types):
        return old
    else:
        rule.pk = old.pk
        old.results.update(rule=None)
        audit.record(user, dataset.project, f"Changed {_described(old)} of {dataset} to {_described(rule)}")
    rule.save()
    return rule


@transaction.atomic
def delete_rule(user: User, rule: Rule) -> None:
    access.require(user, Action.WRITE, rule.dataset)
    audit.record(user, rule.dataset.project, f"Deleted {_described(rule)} of {rule.dataset}")
    rule.delete()


@transaction.atomic
def set_rules(user: User, dataset: Dataset, definitions: Sequence[RuleDefinition]) -> None:
    """Those that stay keep their history."""
    stored = list(dataset.rules.all())
    for rule in stored:
        if rule.definition not in definitions:
            delete_rule(user, rule)
    for at, definition in enumerate(definitions):
        old = next((rule for rule in stored if rule.definition == definition), None)
        try:
            if old is None or old.types != _fitted(dataset, definition).types:
                save_rule(user, dataset, definition, old)
        except Invalid as invalid:
            raise Invalid(finding.under("rules", at) for finding in invalid.findings) from None


def apply_checks(user: User, projects: Sequence[Project], definition: ChecksDefinition) -> None:
    """In each of the projects that has the dataset."""
    found = Dataset.objects.filter(project__in=projects, code=definition.code)
    if not (datasets := access.restrict(found, user, Action.VIEW)):
        raise UserError(f"There is no dataset {projects[0].code}.{definition.code}.")
    for dataset in datasets:
        set_rules(user, dataset, definition.rules)


def definitions_of(dataset: Dataset) -> list[RuleDefinition]:
    return [rule.definition for rule in dataset.rules.all()]


def checks_of(project: Project) -> list[ChecksDefinition]:
    ruled = project.datasets.filter(retired=False).exclude(rules=None).prefetch_related("rules")
    return [
        ChecksDefinition(kind="checks", code=dataset.code, rules=definitions_of(dataset))
        for dataset in ruled.order_by("code")
    ]


def copy_rules(source: Dataset, copy: Dataset) -> None:
    """Part of making the copy, which has none yet."""
    Rule.objects.bulk_create(Rule(dataset=copy, data=r.data, types=r.types) for r in source.rules.all())


def _current(user: User, dataset: Dataset) -> Subject:
    access.require(user, Action.READ, dataset)
    version, project = reading.read(user, dataset).version, dataset.project
    made = version.original or version
    day = version.business_date or (project.yesterday() if dataset.derived or made.write else project.today())
    files = reading.data_files(version)
    return Subject(dataset, version.fields, files, day, volumes.volume_of(made), stored_as=made)


def try_rule(user: User, dataset: Dataset, definition: RuleDefinition, budget: Budget) -> Result:
    """On the current rows. Saves nothing."""
    rule = _fitted(dataset, definition)
    return evaluate([rule], _current(user, dataset), budget)[0]


def check_now(user: User, dataset: Dataset, budget: Budget) -> Examination:
    if not (rules := list(dataset.rules.all())):
        raise UserError(gettext("{dataset} has no rules yet.").format(dataset=dataset))
    subject = _current(user, dataset)
    examination = Examination(
        dataset=dataset,
        is_write=False,
        cause="Checked on request",
        business_date=subject.day if dataset.per_date else None,
        version=subject.stored_as,
        author=user,
    )
    examination.fields = subject.fields
    history.record(examination, evaluate(rules, subject, budget))
    return examination
