from uuid import uuid4

from django.db import models
from django.urls import reverse

from scheduling.calendars.custom import Custom
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import User


class CustomCalendar(models.Model):
    code = models.CharField(max_length=NAME_LENGTH, unique=True)
    name = models.CharField(max_length=NAME_LENGTH)
    first_day = models.DateField()
    last_day = models.DateField()
    base = models.CharField(max_length=8, blank=True, help_text="The built-in calendar that it starts from.")
    days_off = models.JSONField(default=list, help_text="Without a base, its weekend. 1 is Monday.")
    changes = models.JSONField(default=dict, help_text="By ISO date, what differs from the usual.")
    # Unlike a counter, it cannot come again after a rollback, or in a new calendar with the same code.
    stamp = models.UUIDField(default=uuid4, help_text="New at every save.")
    saved_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(first_day__lte=models.F("last_day")), name="calendar_covers_a_day"
            )
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("calendar", args=[self.code])

    @property
    def days(self) -> Custom:
        off = frozenset(self.days_off)
        return Custom(self.code, self.name, self.first_day, self.last_day, self.base, off, self.changes)
