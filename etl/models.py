from django.urls import reverse

from scheduling.models import Errand, Job, KindManager


class Canvas(Job):
    objects = KindManager("etl")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "Smart ETL"


class LongPreview(Errand):
    """A preview that passed its limit."""

    task = "etl.tasks.finish_preview"

    def __str__(self) -> str:
        return f"A preview of {self.job}"

    def get_absolute_url(self) -> str:
        return reverse("canvas_long_preview", args=[self.job.project.code, self.job.code, self.pk])


class SqlNode(Job):
    objects = KindManager("sql")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "SQL node"


class SqlFunction(Job):
    objects = KindManager("function")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "function"


class SqlResource(Job):
    objects = KindManager("resource")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "resource"


class SqlTemplate(Job):
    objects = KindManager("template")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "code template"


class SqlTrial(Errand):
    task = "etl.tasks.try_sql"

    def __str__(self) -> str:
        return f"A trial run of {self.job}"

    def get_absolute_url(self) -> str:
        return reverse("sql_trial", args=[self.job.project.code, self.job.code, self.pk])
