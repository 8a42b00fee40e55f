from django.db import models
from django.urls import reverse

from scheduling.models import Job, KindManager
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project


class ApprovedFolder(models.Model):
    """Jobs reach no other place on the server's disks."""

    code = models.CharField(max_length=NAME_LENGTH, unique=True)
    name = models.CharField(max_length=NAME_LENGTH)
    path = models.CharField(max_length=1000, help_text="Absolute, with its links resolved.")
    readers = models.ManyToManyField(Project, related_name="readable_folders")
    writers = models.ManyToManyField(Project, related_name="writable_folders")

    class Meta:
        ordering = ["name", "code"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("approved_folder", args=[self.code])


class FolderLoad(Job):
    objects = KindManager("folder_load")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "Folder load"
