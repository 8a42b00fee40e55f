from typing import Any

from django import template

from workbench.catalog.erasing import marks
from workbench.catalog.models import Dataset

register = template.Library()


@register.simple_tag
def with_marks(dataset: Dataset, headings: list[Any]) -> list[tuple[Any, marks.Mark | None, bool]]:
    """Each heading with its mark, and whether that can be changed."""
    found = marks.by_field(dataset)
    free = {each.name for each in dataset.fields if marks.can_hold_ids(each) and not dataset.view_of_id}
    free -= {name for name, mark in found.items() if not mark.is_own}
    return [(each, found.get(each.name), each.name in free) for each in headings]
