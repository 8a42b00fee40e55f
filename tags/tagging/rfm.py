"""Recency, frequency and monetary value: one offline dataset, its bands and a segment."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from django.db import transaction
from django.utils.translation import gettext
from pydantic import AfterValidator, Field, model_validator

from scheduling import registry
from scheduling.batches import Unreviewed, publish_together
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.schedules import Schedule
from scheduling.submitting import reviews
from tags.offline.logic import DateField, Entity
from tags.offline.windows import Window
from workbench.engine.conditions import Condition
from workbench.engine.dateformats import DateFormat
from workbench.engine.definitions import Definition, Name, Reference
from workbench.engine.errors import UserError, placed
from workbench.engine.names import check_code
from workbench.projects import access, codes
from workbench.projects.models import Project, Role, User

SEGMENTS = (
    ("Champions", "rfm"),
    ("Loyal", "rf"),
    ("Big spenders", "rm"),
    ("Promising", "r"),
    ("Cannot lose", "fm"),
    ("At risk", "f"),
    ("At risk", "m"),
)
"""In order, each with the scores that are high in it."""
OTHERS = "Hibernating"


class Rfm(Definition):
    code: Annotated[str, Field(max_length=50), AfterValidator(check_code)] = "rfm"
    """That of the dataset. Those of its tags begin with it."""
    name: Annotated[Name, Field(max_length=40)] = "RFM"
    source: Reference
    date: DateField
    entity: Entity
    filter: Condition | None = None
    order: str | None = None
    """The field whose distinct values are counted as orders. Left out, each row is one."""
    amount: str
    window: Window = 365
    bands: int = Field(default=5, ge=2, le=10)
    schedule: Schedule | None = None

    @model_validator(mode="after")
    def _dates_sort(self) -> Self:
        units = DateFormat.parse(self.date.format).units if self.date.format else ("year", "month", "day")
        if tuple(units[:3]) != ("year", "month", "day"):
            raise UserError(
                gettext("Recency needs dates that begin with the year. Cast the field to a date first.")
            )
        return self


def definitions(rfm: Rfm, details: Mapping[str, Any] | None = None) -> list[JobDefinition]:
    """In the order in which they can be published. `details` are more keys of the dataset."""
    stated = rfm.dump()
    orders = ("count_distinct", rfm.order) if rfm.order else ("count", rfm.entity.field)
    metrics = {
        "r": ("last_order", "recency", "max", rfm.date.field),
        "f": ("orders", "frequency", *orders),
        "m": ("spend", "monetary", "sum", rfm.amount),
    }
    window = rfm.model_dump(mode="json")["window"]
    dataset: dict[str, Any] = {
        key: stated[key] for key in ("source", "date", "entity", "filter", "schedule") if key in stated
    }
    dataset |= {"kind": "dataset", "code": rfm.code, "name": rfm.name, "method": "form", **(details or {})}
    dataset["metrics"] = [
        {"name": metric, "function": function, "field": field, "window": window}
        for metric, _, function, field in metrics.values()
    ]
    found = [dataset]
    for score, (metric, meaning, *_) in metrics.items():
        found += [
            _tag(rfm, metric, metric.replace("_", " "), method="metric", dataset=rfm.code, metric=metric),
            _tag(
                rfm,
                score,
                f"{meaning} score",
                method="bands",
                tag=f"{rfm.code}_{metric}",
                quantiles=rfm.bands,
            ),
        ]
    found.append(_tag(rfm, "segment", "segment", method="rules", layers=_layers(rfm)))
    return [
        registry.kind(data["kind"]).definition.parse(data | {"owner": dataset.get("owner")}) for data in found
    ]


def _tag(rfm: Rfm, code: str, name: str, **keys: Any) -> dict[str, Any]:
    return {
        "kind": "tag",
        "code": f"{rfm.code}_{code}",
        "name": f"{rfm.name} {name}",
        "category": rfm.name,
    } | keys


def _layers(rfm: Rfm) -> list[dict[str, Any]]:
    """The last is no default, which would take in those of a population who never bought."""
    high = {"op": "gt", "value": (rfm.bands + 1) // 2}
    layers: list[dict[str, Any]] = [
        {"value": name, "when": {"all": [{"field": f"{rfm.code}_{score}", **high} for score in scores]}}
        for name, scores in SEGMENTS
    ]
    return [*layers, {"value": OTHERS, "when": {"field": f"{rfm.code}_r", "op": "not_empty"}}]


def publish(user: User, project: Project, rfm: Rfm, details: Mapping[str, Any] | None = None) -> list[Job]:
    """All or none, the dataset first and the segment last. It asks for any reviews that they need."""
    access.require_role(user, project, Role.DEVELOPER)
    made = definitions(rfm, details)
    try:
        with transaction.atomic():
            with placed("code"):
                for definition in made:
                    codes.check_free(project, definition.code)
            publish_together(user, project, made)
    except Unreviewed as unreviewed:
        with transaction.atomic():
            asked = [reviews.ask(each, causes) for each, causes in unreviewed.waiting]
        advice = gettext(
            "Nothing is published yet. Submit this again once it is approved, under Code Reviews."
        )
        raise UserError("\n".join([*map(reviews.status, asked), advice])) from None
    return [project.jobs.get(code=definition.code) for definition in made]
