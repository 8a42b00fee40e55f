"""Finds a project's cluster, and works on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils.translation import gettext

from scheduling.compute.models import ComputeSource
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.spark.address import Address
from workbench.projects.models import Project
from workbench.projects.sealing import unseal


def source_of(project: Project) -> ComputeSource | None:
    return ComputeSource.objects.filter(bindings__project=project.production_id or project.pk).first()


def require_source(project: Project) -> ComputeSource:
    if source := source_of(project):
        return source
    raise UserError(
        gettext(
            "{project} is not bound to a compute source, so it cannot run on Spark. "
            "A site administrator can bind it, under Management Center › Compute Sources."
        ).format(project=project.code)
    )


@contextmanager
def on_source(source: ComputeSource, budget: Budget) -> Iterator[Budget]:
    from workbench.engine.spark.cluster import on_cluster  # Only work on rows imports the data stack.

    if (token := source.sealed_token and unseal(source.sealed_token)) is None:
        raise UserError(
            gettext(
                "The token of the compute source {code} was saved under another secret key than this site "
                "has. A site administrator must enter it again, or bring that key back."
            ).format(code=source.code)
        )
    root = settings.DATA_ROOT.absolute()
    with on_cluster(
        Address(source.code, source.address, root, source.data_path, source.uses_tls, token), budget
    ) as on_it:
        yield on_it
