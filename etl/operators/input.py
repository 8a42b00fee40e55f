from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import DatasetChoice
from workbench.engine.definitions import Definition, Reference
from workbench.engine.errors import placed


class InputSettings(Definition):
    dataset: Reference


class InputDataset(Operator[InputSettings]):
    name = "input"
    label = _("Input Dataset")
    group = "Input and output"
    icon = "database-import"
    help = _("Reads the rows of a dataset.")
    ports = ()
    settings = InputSettings
    controls = (DatasetChoice("dataset", _("Dataset")),)

    def lower(self, settings: InputSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        with placed("dataset"):
            return scope.open_dataset(settings.dataset)

    def summary(self, settings: InputSettings) -> str:
        return settings.dataset
