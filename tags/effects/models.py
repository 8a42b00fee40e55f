from django.urls import reverse

from scheduling.models import Errand


class LongEffect(Errand):
    task = "tags.effects.tasks.measure_effect"

    def __str__(self) -> str:
        return f"The effect of a change on {self.job}"

    def get_absolute_url(self) -> str:
        return reverse("long_effect", args=[self.job.project.code, self.pk])
