"""Which of DuckDB's functions users may call, drawn from its own list of them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from workbench.engine.language.binding import ask

TABLE_FUNCTIONS = frozenset({"range", "generate_series", "unnest"})
CLOCK = re.compile(
    r"now|today|ago|transaction_timestamp|(get_)?current_(local)?(date|time|timestamp)|localtime(stamp)?"
)
CHANCE = re.compile(r"random|setseed|uuid(v\d)?|gen_random_uuid|reservoir_quantile")
ZONED = re.compile(r"to_timestamp|make_timestamptz|timezone|uuid_extract_timestamp")
# DuckDB calls these for a bare name that is no column.
BARE_CALLS = re.compile(r"current_\w+|localtime(stamp)?|(session_)?user")

# They tell of the engine or work on its insides, though the list does not mark them as volatile.
_SYSTEM = re.compile(
    r"(__|current_|pg_|duckdb_|pragma_|inet_|txid_)\w*|has_\w+_privilege|\w+_description|\w+_pg_\w+"
    r"|json_(de)?serialize_\w+|(session_)?user|version|getenv|getvariable|in_search_path|index_key"
    r"|format_type|get_block_size|parse_duckdb_log_message|sum_no_overflow"
    r"|finalize|combine|combine_aggr|to_aggregate_state|(list_|array_)?aggr(egate)?"
)
# The parser knows these, so the list lacks them.
_FORMS = {"coalesce", "ifnull", "try", "date", "unnest"}
_AGGREGATE_FORMS = {"grouping", "grouping_id", "percentile_cont", "percentile_disc"}
_LIST = """
    SELECT lower(function_name), function_type, stability, parameter_types, macro_definition
    FROM duckdb_functions() WHERE function_type IN ('scalar', 'macro', 'aggregate', 'window')
"""


@dataclass(frozen=True)
class Catalogue:
    known: frozenset[str]
    allowed: frozenset[str]
    aggregates: frozenset[str]
    windows: frozenset[str]
    macros: frozenset[str]
    narrow: frozenset[tuple[str, int]]
    """Each function and position at which DuckDB takes a 32-bit integer but no 64-bit one."""


@cache
def catalogue() -> Catalogue:
    kinds: dict[str, set[str]] = defaultdict(set)
    takes: dict[tuple[str, int], set[str]] = defaultdict(set)
    calls: dict[str, set[str]] = defaultdict(set)
    volatile = set()
    for name, kind, stability, parameters, definition in ask(_LIST):
        kinds[kind].add(name)
        calls[name].update(re.findall(r'(\w+)"?\(', (definition or "").lower()))
        for position, type in enumerate(parameters):
            takes[name, position].add(type)
        if stability == "VOLATILE" and name != "error":
            volatile.add(name)
    known = set(calls) | _FORMS | _AGGREGATE_FORMS
    refused = volatile | {n for n in known if any(p.fullmatch(n) for p in (_SYSTEM, CLOCK, CHANCE, ZONED))}
    refused |= {name for name in kinds["macro"] if calls[name] & volatile}
    aggregates = kinds["aggregate"] | {name for name in kinds["macro"] if calls[name] & kinds["aggregate"]}
    return Catalogue(
        known=frozenset(known),
        allowed=frozenset(known - refused),
        aggregates=frozenset(aggregates | _AGGREGATE_FORMS),
        windows=frozenset(kinds["window"]),
        macros=frozenset(kinds["macro"]),
        narrow=frozenset(at for at, types in takes.items() if "INTEGER" in types and "BIGINT" not in types),
    )
