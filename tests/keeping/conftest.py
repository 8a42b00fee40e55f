import pytest
from django.apps import apps

from workbench.catalog import records
from workbench.keeping.backups import tables


@pytest.fixture
def everything():
    """Each row of each table, less those of the models that are named."""

    def everything(*but):
        return {
            model._meta.label: list(
                model._base_manager.order_by("pk").values_list(*(f.attname for f in records.fields_of(model)))
            )
            for model in tables.models_of(apps)
            if model.__name__ not in ("AuditEntry", *but)
        }

    return everything
