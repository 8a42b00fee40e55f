"""Random sequences of writes, reruns, failures and restores, against a list of rows with their origins."""

import random
from collections import namedtuple
from dataclasses import replace

import pytest

from tests.catalog.tables import Table, fields, rule
from workbench.engine import rewriting, rowgroups, store
from workbench.engine.errors import UserError

FIELDS = fields(id="integer", tag="text", n="integer")
KEYS = [(), ("id",), ("tag", "id")]
WRITES = 30
State = namedtuple("State", "rows last")


def is_later(one, other):
    if one.business_date != other.business_date:
        return one.business_date > other.business_date
    timed = one.planned_at and other.planned_at and not (one.whole_day and other.whole_day)
    return bool(timed) and one.planned_at > other.planned_at


def is_rerun(one, other):
    same = (one.writer, one.business_date) == (other.writer, other.business_date)
    return same and (one.planned_at == other.planned_at or (one.whole_day and other.whole_day))


def model(state, rows, rule, matches, key, partitioned):
    """The next state and the counts, or None if the write yields."""
    origin, given = rule.origin, len(rows)

    def key_of(row):
        return tuple(row[[field.name for field in FIELDS].index(name)] for name in key)

    if key:
        rows = [row for at, row in enumerate(rows) if key_of(row) not in map(key_of, rows[at + 1 :])]
    if partitioned:
        rows = sorted(rows, key=lambda row: row[1])
    repeated, kept, held, replaced = given - len(rows), [], set(), 0
    if rule.mode == "full":
        present = [by for _, by in state.rows] + [state.last]
        if rule.yields and any(by and is_later(by, origin) for by in present):
            return None
    for row, by in state.rows if rule.mode == "incremental" else []:
        contested = key and key_of(row) in map(key_of, rows)
        if contested and by and is_later(by, origin):
            held.add(key_of(row))
        elif matches(row) or (not key and by and is_rerun(by, origin)):
            continue
        elif contested:
            replaced += 1
            continue
        kept.append((row, by))
    new = [(row, origin) for row in rows if key_of(row) not in held]
    counts = (len(state.rows) - len(kept) - replaced, replaced, len(new) - replaced, repeated, len(held))
    return State(kept + new, origin), counts


def random_cleaning(rng):
    n, tag = rng.randrange(6), rng.choice("abc")
    on_n, on_tag = {"field": "n", "op": "lt", "value": n}, {"field": "tag", "op": "eq", "value": tag}
    return rng.choice(
        [
            *[(None, lambda row: False)] * 5,
            (on_n, lambda row: row[2] is not None and row[2] < n),
            (on_tag, lambda row: row[1] == tag),
            ({"field": "n", "op": "ne", "value": n}, lambda row: row[2] not in (None, n)),
            ({"any": [on_tag, {"field": "n", "op": "empty"}]}, lambda row: row[1] == tag or row[2] is None),
        ]
    )


def random_rule(rng, clean):
    mode = "full" if rng.random() < 0.12 else "incremental"
    made = rule(
        rng.randint(1, 3), rng.choice([None, 1, 2]), mode, clean, rng.choice("vw"), yields=rng.random() < 0.7
    )
    return replace(made, origin=replace(made.origin, whole_day=rng.random() < 0.4))


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_writes_agrees_with_the_model(shop, storage, monkeypatch, seed):
    monkeypatch.setattr(rewriting, "SMALL_FILES", 3)
    monkeypatch.setattr(rewriting, "SMALL_ROWS", 4)
    monkeypatch.setattr(rowgroups, "GROUP_ROWS", 2)
    monkeypatch.setattr(store, "FILE_ROWS", 5)
    monkeypatch.setattr(store, "sync", lambda path: None)
    rng, key, partitioned = random.Random(seed), KEYS[seed % 3], seed % 2
    table = Table.register(shop, FIELDS, key, ["tag"] if partitioned else [])
    shop.load("id,tag,n\n1,a,1\n2,b,\n", code="history", mode="append")
    states = [State([], None), State([((1, "a", 1), None), ((2, "b", None), None)], None)]
    for _ in range(WRITES):
        rows = [
            (rng.randrange(12), rng.choice("abc"), rng.choice([None, *range(5)]))
            for _ in range(rng.randrange(8))
        ]
        clean, matches = random_cleaning(rng)
        chosen, luck = random_rule(rng, clean), rng.random()
        if luck < 0.1:
            states.append(states[(number := rng.randrange(1, len(states))) - 1])
            table.restore(number)
        elif luck < 0.15:
            with pytest.raises(UserError, match=r"0\.5 does not fit"):
                table.apply([*rows, (1, "a", 0.5)], chosen, given=fields(id="integer", tag="text", n="float"))
        elif luck < 0.2 and key:
            with pytest.raises(UserError, match="NULL in 1 new row"):
                table.apply([*rows, (None, "a", 1)], chosen)
        else:
            state, counts = model(states[-1], rows, chosen, matches, key, partitioned) or (None, None)
            assert table.apply(rows, chosen) == counts
            states += [state] if state else []
        assert table.rows == [row for row, _ in states[-1].rows]
        assert table.version.number == len(states)
    assert len(list(storage.iterdir())) == table.dataset.files.count()
