"""How many rows of a join find a match. Counting each key's rows first keeps the join itself small."""

from typing import Any

from django.utils.translation import ngettext, pgettext

from etl.operators.base import Audit, Remark
from etl.operators.slots import extend
from workbench.engine.expressions import Column, IsNull, Not
from workbench.engine.plan import Aggregate, Function, Join, Measure, Plan
from workbench.engine.rowwise import sql
from workbench.engine.types import INTEGER


def match_counts(join: Join) -> Audit:
    def judge(rows: list[tuple[Any, ...]]) -> list[Remark]:
        left, left_only, right, right_only, pairs = (count or 0 for count in rows[0])
        remarks = [
            _side(pgettext("side", "Left"), left, left_only),
            _side(pgettext("side", "Right"), right, right_only),
        ]
        if pairs > left and join.how not in ("semi", "anti"):
            text = ngettext(
                "This join multiplies rows: {count:,} matched left row became {pairs:,}, as keys repeat on "
                "the right. If that is not meant, remove duplicates there or add a key.",
                "This join multiplies rows: {count:,} matched left rows became {pairs:,}, as keys repeat on "
                "the right. If that is not meant, remove duplicates there or add a key.",
                left,
            ).format(count=left, pairs=pairs)
            remarks.append(Remark(text, is_warning=True))
        return remarks

    left_keys, left = _rows_by_key(join.left, [key for key, _ in join.keys])
    right_keys, right = _rows_by_key(join.right, [key for _, key in join.keys])
    plan, [pairs] = extend(
        Join(left_keys, right_keys, "full", join.keys), [sql("a0 * a1", INTEGER, left, right)]
    )
    sums = [
        Measure.of(Function.SUM, side, where)
        for side in (left, right)
        for where in (Not(IsNull(pairs)), IsNull(pairs))
    ]
    return Audit(Aggregate(plan, (), (*sums, Measure.of(Function.SUM, pairs))), judge, in_runs=False)


def _rows_by_key(plan: Plan, keys: list[Column]) -> tuple[Plan, Column]:
    count = Measure.of(Function.COUNT, None)
    return Aggregate(plan, tuple(dict.fromkeys(keys)), (count,)), count.output


def _side(side: str, matched: int, unmatched: int) -> Remark:
    return Remark(
        ngettext(
            "{side}: {count:,} row matched, {unmatched:,} unmatched.",
            "{side}: {count:,} rows matched, {unmatched:,} unmatched.",
            matched,
        ).format(count=matched, side=side, unmatched=unmatched)
    )
