import pyarrow as pa

from workbench.engine import indexes
from workbench.engine.budget import Budget
from workbench.engine.indexes import Cache, Ids, differing


def ids(*chunks, type=None):
    return Ids.of(pa.chunked_array(chunks, type or pa.large_string()), Budget())


def test_ids_are_found_at_their_stored_places_even_out_of_order_and_on_disk(monkeypatch):
    monkeypatch.setattr(indexes, "RESIDENT_BYTES", 0)
    index = ids(["é", "007"], ["7", "007", "客"])
    assert [list(index.find(id)) for id in ("007", "7", "客", "07")] == [[1, 3], [2], [4], []]


def test_a_difference_is_against_each_earlier_result_whatever_its_type_or_size():
    def moved(now, *earlier):
        return differing(now, earlier, Budget()).sorted.to_pylist()

    assert moved(ids(["1", "2"]), ids(["2", "3"]), ids([1, 2, 10], type=pa.int64())) == ["1", "10", "3"]
    assert (moved(ids(), ids(["1"])), moved(ids(["1"]), ids(["1"])), moved(ids(), ids())) == (["1"], [], [])


def test_the_cache_drops_what_was_used_least_lately():
    cache, built = Cache(room=16, most=10), []
    for key in "abacab":
        cache.get(key, lambda key=key: built.append(key) or pa.array([1]))
    assert built == list("abcb")
