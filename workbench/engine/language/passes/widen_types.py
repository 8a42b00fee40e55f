"""INTEGER and FLOAT, under any of their names, have 64 bits."""

from sqlglot import exp

from workbench.engine.language.inference import Types

_Type = exp.DataType.Type
_WIDER = {
    _Type.TINYINT: _Type.BIGINT,
    _Type.SMALLINT: _Type.BIGINT,
    _Type.INT: _Type.BIGINT,
    _Type.FLOAT: _Type.DOUBLE,
}


def widen_types(node: exp.Expr, types: Types) -> None:
    if isinstance(node, exp.DataType) and node.this in _WIDER:
        node.set("this", _WIDER[node.this])
        node.set("expressions", None)
