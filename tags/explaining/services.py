"""Why one entity has a tag's value or is in an audience. The answer is always the stored result's."""

from datetime import date

from django.utils.translation import gettext

from scheduling.models import Run
from tags.audiences.definition import AudienceDefinition
from tags.entities.references import traits_of
from tags.explaining import memberships, sources, taggings
from tags.explaining.explanations import Explanation
from tags.explaining.judging import Judge
from tags.explaining.origins import AsRun, Result, run_behind
from tags.explaining.stored import Inquiry, said
from tags.offline.definitions import OfflineDefinition
from workbench.catalog import datasets, reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access


def find(inquiry: Inquiry, reference: str) -> Dataset:
    """The results of a tag or an audience of the entity's type."""
    dataset = reading.find_dataset(inquiry.user, inquiry.project, reference)
    traits = traits_of(inquiry.project, reference)
    if traits is None or str(traits.entity_type) != inquiry.type_code:
        raise access.NotFound(
            gettext("{dataset} is no tag or audience of the entity type {type_code}.").format(
                dataset=dataset, type_code=inquiry.type_code
            )
        )
    return dataset


def explain(
    inquiry: Inquiry, reference: str, day: date | None = None, read_by: Run | None = None, page: str = ""
) -> Explanation:
    """Of the result that a run read, or else that of the date, by default the greatest.

    Raises `UserError` if that result cannot be read. What cannot be read beneath it is said in its place.
    """
    dataset = find(inquiry, reference)
    if read_by:
        result = AsRun(inquiry.user, read_by).result(str(dataset))
    else:
        result = Result.of(reading.read(inquiry.user, dataset, day))
    snapshot, version = result.snapshot, result.snapshot.version
    found = inquiry.rows_in(snapshot)
    values = [value for row in found for value in row[1:] if value is not None]
    if len(version.fields) == 1:
        why = Explanation(f"{'In' if found else 'Not in'} {dataset.name}", is_member=bool(found))
    else:
        text = said(values, datasets.headings(dataset)[1])
        why = Explanation(f"{dataset.name} {f'is {text}' if text else 'has no value'}")
    why.day = version.business_date
    try:
        why.run = run = run_behind(inquiry.user, version)
        judge, definition = Judge(inquiry, AsRun(inquiry.user, run)), run.revision.definition
    except UserError as error:
        why.warnings.append(str(error))
        return why
    if run.revision_id != run.job.published_id:
        why.warnings.append(
            gettext("{name} has changed since. This is how revision {number} made the result.").format(
                name=run.job.name, number=run.revision.number
            )
        )
    if result.metric and snapshot.dataset != dataset:
        why.warnings.append(
            gettext("{name} has changed since. This is the metric that it showed then.").format(
                name=dataset.name
            )
        )
    if isinstance(definition, AudienceDefinition):
        memberships.explain(why, definition, judge)
    elif isinstance(definition, OfflineDefinition):
        sources.of_metric(why, definition, result.metric, values, judge, page)
    else:
        taggings.explain(why, definition, values, judge, page)
    return why
