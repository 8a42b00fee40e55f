"""What a job needs of the tables that it reads and writes, down to their fields and rows."""

from collections.abc import Iterator
from functools import cached_property, partial

from django.utils.translation import gettext

from scheduling.kinds import Use
from scheduling.submission.needs import Need, RowStatus
from scheduling.submission.subject import Submission
from workbench.catalog import limiting
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import User
from workbench.ui.words import term


def needs(subject: Submission) -> Iterator[Need]:
    reads = _Reads(subject)
    first: dict[Dataset, Use] = {}
    for use in subject.inputs:
        first.setdefault(subject.sources[use.reference], use)
    yield from map(reads.need, first.values())
    job, user, named = subject.job, subject.user, [use.reference for use in subject.outputs]
    # An output that it once had, or that a deleted job of its name had, is taken over with its old rows.
    outputs = {*job.own_outputs(), *job.project.datasets.filter(code__in=named, retired=True)}
    for table in sorted(outputs, key=str):
        yield _need(subject, table.code, table, Action.WRITE).asked_of([user], partial(Finding, ()))
        if table.owner != subject.owner:
            yield _need(subject, table.code, table, Action.OWN).asked_of([user], partial(Finding, ("owner",)))
    for use in {use.reference: use for use in job.kind.targets(subject.definition)}.values():
        if target := subject.sources.get(use.reference):
            # Whoever owns the table lets the runner in by publishing. A workflow has rules of its own.
            is_settled = job.kind.has_nodes or reads.may(user, Action.OWN, target)
            accounts = [user, *([] if is_settled else _runners(subject, target))]
            lacking = [account for account in accounts if not reads.may(account, Action.WRITE, target)]
            yield _need(subject, use.reference, target, Action.WRITE).asked_of(lacking, use.finding)


def _need(subject: Submission, reference: str, table: Dataset, action: Action) -> Need:
    name = reference if "." in reference else f"{subject.job.project.home.code}.{reference}"
    return Need(
        name,
        gettext("Logical table") if table.view_of_id else gettext("Physical table"),
        term(action).title(),
        table,
        action,
    )


def _runners(subject: Submission, table: Dataset) -> list[User]:
    """A twin's own table stands for one in production, which is checked when the job is published there."""
    is_own = table.project_id == subject.job.project_id
    return list(dict.fromkeys([subject.runner] if is_own else [subject.runner, subject.production_runner]))


class _Reads:
    def __init__(self, subject: Submission) -> None:
        self.subject, self.targets = subject, subject.targets
        self._data = subject.definition.dump()
        self._tables = Dataset.objects.filter(pk__in=[table.pk for table in subject.sources.values()])
        self._allowed: dict[tuple[User, Action], set[Dataset]] = {}
        self._have_row_limits = set(access.with_row_limits(self._tables))

    def may(self, account: User, action: Action, table: Dataset) -> bool:
        """One query serves all the tables, of which a script can name hundreds."""
        if access.serves(account, table):
            return True
        if (account, action) not in self._allowed:
            self._allowed[account, action] = set(access.restrict(self._tables, account, action))
        return table in self._allowed[account, action]

    def _limits(self, account: User, table: Dataset) -> Limits | None:
        return WHOLE if self.may(account, Action.READ, table) else access.limits_on(account, table)

    @cached_property
    def _fields(self) -> dict[Dataset, set[str]]:
        """Worked out only when someone lacks something, since it takes the plans."""
        subject, found = self.subject, dict[Dataset, set[str]]()
        if subject.faults:
            return found
        read = subject.job.kind.fields_read(subject.definition, subject.job.project, subject.sources)
        for reference, table in subject.sources.items():
            every = (field.name for field in table.fields)
            found.setdefault(table, set()).update(read.get(reference, every))
        return found

    def _needs_all(self, table: Dataset) -> bool:
        """A write keeps the stored rows, and a view shows them with no run that could be limited."""
        return table in self.targets or not self.subject.job.kind.has_runs(self._data)

    def _referenced(self, table: Dataset) -> list[str]:
        names = [field.name for field in table.fields]
        return names if self._needs_all(table) else [n for n in names if n in self._fields.get(table, names)]

    def need(self, use: Use) -> Need:
        subject, table = self.subject, self.subject.sources[use.reference]
        need, runners = _need(subject, use.reference, table, Action.READ), _runners(subject, table)
        people = list(dict.fromkeys([subject.user, subject.owner] if table.restricted else [subject.user]))
        held = {account: self._limits(account, table) for account in (*people, *runners)}
        if None in held.values() and self.may(subject.user, Action.OWN, table):
            # Publishing grants it to those who have nothing. Limits that an owner has set stay.
            held = {account: limits or WHOLE for account, limits in held.items()}
        for account, limits in held.items():
            if cause := self._lack(account, table, limits):
                need.refuse(account, use.finding(cause))
        if any(limits != WHOLE for limits in held.values()):
            referenced = self._referenced(table)
            if 0 < len(referenced) < len(table.fields):
                need.columns, need.permission = (
                    referenced,
                    gettext("Read the fields {referenced}").format(referenced=", ".join(referenced)),
                )
        if table in self._have_row_limits:
            self._judge_rows(need, use, held, people, runners)
        return need

    def _lack(self, account: User, table: Dataset, limits: Limits | None) -> str:
        if limits == WHOLE:
            return ""
        if limits is None or self._needs_all(table):
            return str(access.refusal(account, Action.READ, table))
        try:
            limiting.check_fit(limits, table)
        except access.Forbidden as error:
            return f"{account}: {error}"
        if hidden := limits.hidden(self._referenced(table)):
            return gettext(
                "{account} may not read {names} of {table}. Request permission, or name the fields that you "
                "need: `*`, DISTINCT and a sort take all there are."
            ).format(account=account, names=", ".join(f"“{name}”" for name in hidden), table=table)
        return ""

    def _judge_rows(
        self, need: Need, use: Use, held: dict[User, Limits | None], people: list[User], runners: list[User]
    ) -> None:
        subject, table = self.subject, need.asset
        need.rows = RowStatus.FAILED if held[subject.user] is None else RowStatus.SUCCESS
        for person in people:
            own = held[person]
            wider = [each for each in runners if own and not own.covers_rows(held[each] or own)]
            if wider or (own and own.rows and table in self.targets):
                need.rows = RowStatus.FAILED
            if wider and person not in need.lacking:
                cause = gettext(
                    "{person} may read only some rows of {table}, and {wider}, who runs this, others."
                ).format(person=person, table=table, wider=wider[0])
                need.refuse(
                    person,
                    use.finding(gettext("{cause} Request permission for those rows.").format(cause=cause)),
                )
        own, served = held[subject.user], held.get(subject.production_runner, WHOLE)
        gets_fewer = own and not (served and served.covers_rows(own))
        if need.rows is RowStatus.SUCCESS and subject.job.project.twin and gets_fewer:
            need.rows, account = RowStatus.THREAT, subject.production_runner
            cause = gettext("{account} may not read all the rows of {table} that you may.").format(
                account=account, table=table
            )
            need.threats.append(
                use.finding(gettext("{cause} Runs in production will get fewer.").format(cause=cause))
            )
            need.lacking.append(account)
