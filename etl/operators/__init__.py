"""The operators of a canvas, in the palette's order."""

from etl.operators.base import Operator
from etl.operators.cast import ChangeType
from etl.operators.dedupe import RemoveDuplicates
from etl.operators.fill import FillEmpty
from etl.operators.filter import FilterRows
from etl.operators.formula import AddFormulas
from etl.operators.group import GroupRows
from etl.operators.input import InputDataset
from etl.operators.join import JoinTables
from etl.operators.merge import MergeColumns
from etl.operators.output import OutputDataset
from etl.operators.pivot import Pivot
from etl.operators.replace import ReplaceValues
from etl.operators.sample import SampleRows
from etl.operators.select import SelectFields
from etl.operators.sort import SortRows
from etl.operators.split import SplitColumn
from etl.operators.sql import RunSql
from etl.operators.union import UnionTables
from etl.operators.unpivot import Unpivot
from etl.operators.window import WindowColumns

_PALETTE: tuple[Operator, ...] = (
    InputDataset(),
    OutputDataset(),
    SelectFields(),
    ChangeType(),
    AddFormulas(),
    FillEmpty(),
    ReplaceValues(),
    SplitColumn(),
    MergeColumns(),
    FilterRows(),
    RemoveDuplicates(),
    SortRows(),
    SampleRows(),
    GroupRows(),
    WindowColumns(),
    Pivot(),
    Unpivot(),
    JoinTables(),
    UnionTables(),
    RunSql(),
)
OPERATORS = {operator.name: operator for operator in _PALETTE}
