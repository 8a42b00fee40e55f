"""A first request that works with a new key."""

import shlex
from urllib.parse import quote

from tags.serving.models import Key
from workbench.catalog import reading
from workbench.engine.errors import UserError
from workbench.ui.budgets import preview_budget


def curl_line(key: Key, secret: str, site: str) -> str:
    method, path = _request(key)
    return f"curl {method}-H 'Authorization: Bearer {secret}' {shlex.quote(f'{site}/api/v1/{path}')}"


def _request(key: Key) -> tuple[str, str]:
    jobs = key.reach().exclude(published=None).order_by("pk")
    if Key.Ability.TAGS in key.abilities and (found := _with_an_id(key, "tag")):
        return "", f"entities/{found[0]}/{found[2]}/tags"
    if {Key.Ability.MEMBERS, Key.Ability.MEMBERSHIP} & {*key.abilities} and (
        found := _with_an_id(key, "audience")
    ):
        rest = "?limit=10" if Key.Ability.MEMBERS in key.abilities else f"/{found[2]}"
        return "", f"audiences/{found[1]}/members{rest}"
    if Key.Ability.RUNS in key.abilities and (job := next((each for each in jobs if each.computes), None)):
        return "-X POST ", f"jobs/{job.code}/runs"
    return "", "entities/TYPE/ID/tags" if Key.Ability.TAGS in key.abilities else "audiences/CODE/members/ID"


def _with_an_id(key: Key, kind: str) -> tuple[str, str, str] | None:
    """The entity type and code of the first that has a row for the maker, and that row's ID."""
    from workbench.engine.execution import rows  # Only work on rows imports the data stack.

    for job in key.reach().filter(kind_name=kind, traits__retired=False).order_by("pk")[:20]:
        try:
            result = reading.read(key.maker, job.own_outputs().get(code=job.code)).relation
            for (id,) in rows(result.select({"id": "id"}).limit(1).plan, budget=preview_budget()):
                return str(job.traits.entity_type), job.code, quote(str(id), safe="")
        except UserError:
            continue
    return None
