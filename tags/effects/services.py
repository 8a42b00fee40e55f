"""Measuring an effect at once, or else on a worker."""

from collections.abc import Iterator, Sequence

from scheduling import errands, registry
from scheduling.definitions import JobDefinition
from tags.effects.models import LongEffect
from tags.effects.reach import effect_view, reached
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped
from workbench.engine.failures import OutOfMemory
from workbench.projects.models import Project, User
from workbench.ui.budgets import Busy, Gate, work_budget

AT_ONCE = Gate(2, "effects")
_COUNTS = {
    "audience": "from {before:,} to {after:,} members; {gained:,} join, {lost:,} leave",
    "tag": "{gained:,} gain a value, {lost:,} lose it, {changed:,} change",
}


def ask(user: User, project: Project, change: JobDefinition, budget: Budget) -> errands.Answer | LongEffect:
    from tags.effects.measuring import measure  # Only work on rows imports the data stack.

    try:
        with AT_ONCE:
            return measure(user, project, [change], budget)[0]
    except (Stopped, OutOfMemory, Busy):
        if budget.cancelled.is_set() or not (jobs := reached(project, [change])):
            return {}
        return errands.start(LongEffect, user, jobs[0], change.dump())


def work(wanted: LongEffect, budget: Budget) -> tuple[errands.Answer, errands.Shown]:
    from tags.effects.measuring import measure

    def progress(done: int, total: int) -> None:
        working = LongEffect.objects.filter(pk=wanted.pk, state=LongEffect.State.WORKING)
        working.update(answer={"done": done, "total": total})

    change = registry.kind(wanted.question["kind"]).definition.parse(wanted.question)
    return measure(wanted.user, wanted.job.project, [change], budget, progress)


def in_words(user: User, project: Project, definitions: Sequence[JobDefinition]) -> Iterator[str]:
    """The effect of all of them together."""
    if not (changes := [each for each in definitions if effect_view(project, each)]):
        return
    from tags.effects.measuring import measure

    answer, _ = measure(user, project, changes, work_budget())
    if "day" in answer:
        yield f"Effect on {answer['day']}{', in the rows that you may read' * answer['in_part']}:"
        for line in (*answer["audiences"], *answer["tags"]):
            yield f"  {line['code']}: {_in_words(line)}"
    if answer["hides"]:
        yield "It also reaches tags or audiences that you may not read."


def _in_words(line: errands.Answer) -> str:
    if "error" in line:
        return f"not known. {line['error']}"
    if not line["differs"]:
        return "no change"
    return ". ".join(filter(None, [_COUNTS[line["kind"]].format_map(line), line.get("note")]))
