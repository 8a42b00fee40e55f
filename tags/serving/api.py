from datetime import date
from typing import Annotated, Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, P, PathEx, QueryEx, Status, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer
from pydantic import Field

from tags.serving import errors, keys, lookups, members, running, schemas
from tags.serving.models import Key
from workbench.engine.errors import UserError
from workbench.ui.words import in_english

PAGE, LONGEST_PAGE = 1000, 10_000
Name = PathEx[str, P(max_length=1000, pattern=r"^[^\x00]*$")]
Limit = QueryEx[int, P(ge=1, le=LONGEST_PAGE)]
Codes = QueryEx[str, P(description="Codes, with commas between.", max_length=20_000, pattern=r"^[^\x00]*$")]


class Keyed(HttpRequest):
    auth: Key


class ApiKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Key:
        return keys.admit(token)


api = NinjaAPI(
    title="Tagloom API",
    version="1",
    description="Tags, audiences and runs of one project. Make a key under Settings, API keys.",
    urls_namespace="api",
    auth=ApiKey(),
    docs=Swagger({"validatorUrl": None, "defaultModelsExpandDepth": -1}),
)
api.add_decorator(in_english(), mode="view")


def _gives(schema: type, status: int = 200) -> dict[int, type]:
    return {status: schema} | dict.fromkeys((401, 403, 404, 409, 422, 429), schemas.Error)


@api.get("/entities/{entity_type}/{path:id}/tags", response=_gives(schemas.OneEntity), tags=["Tags"])
def tags_of_one_entity(
    request: Keyed, entity_type: Name, id: Name, tags: Codes = "", business_date: date | None = None
) -> schemas.OneEntity:
    codes = [code.strip() for code in tags.split(",") if code.strip()]
    found = lookups.tags_of(request.auth, entity_type, [id], codes, business_date)
    return schemas.OneEntity(**found.entities[0], **_dates(found))


@api.post("/entities/{entity_type}/tags", response=_gives(schemas.Entities), tags=["Tags"])
def tags_of_a_batch(request: Keyed, entity_type: Name, batch: schemas.Batch) -> schemas.Entities:
    found = lookups.tags_of(request.auth, entity_type, batch.ids, batch.tags, batch.business_date)
    return schemas.Entities.model_validate({"entities": found.entities, **_dates(found)})


def _dates(found: lookups.Found) -> dict[str, Any]:
    return {name: getattr(found, name) for name in schemas.Dated.model_fields}


@api.get("/audiences/{code}/members", response=_gives(schemas.Members), tags=["Audiences"])
def list_members(
    request: Keyed, code: Name, business_date: date | None = None, cursor: str = "", limit: Limit = PAGE
) -> dict[str, Any]:
    """In the order of their IDs. All pages that follow one first page are of the same result."""
    return members.members(request.auth, code, business_date, cursor, limit)


@api.get("/audiences/{code}/members/{path:id}", response=_gives(schemas.Membership), tags=["Audiences"])
def membership(request: Keyed, code: Name, id: Name, business_date: date | None = None) -> dict[str, Any]:
    return members.membership(request.auth, code, id, business_date)


@api.get("/audiences/{code}/changes", response=_gives(schemas.Changes), tags=["Audiences"])
def list_changes(
    request: Keyed, code: Name, since: date | None = None, cursor: str = "", limit: Limit = PAGE
) -> dict[str, Any]:
    """Who joined and who left between the business date `since` and the result that is now served."""
    return members.changes(request.auth, code, since, cursor, limit)


@api.post("/jobs/{code}/runs", response=_gives(schemas.RunState, 202), tags=["Runs"])
def start_a_run(request: Keyed, code: Name, order: schemas.RunOrder = schemas.RunOrder()) -> Status:  # noqa: B008
    return Status(202, running.start(request.auth, code, order.business_date, order.parameters))


@api.get("/runs/{run_id}", response=_gives(schemas.RunState), tags=["Runs"])
def read_a_run(request: Keyed, run_id: Annotated[int, Field(lt=2**63)]) -> dict[str, Any]:
    return running.state(request.auth, run_id)


@api.exception_handler(UserError)
def _refused(request: HttpRequest, error: Any) -> HttpResponse:
    return errors.answer_to(error)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    places = (each["loc"][2 if each["loc"][0] == "body" else 1 :] or ["body"] for each in error.errors)
    said = (
        f"{'.'.join(map(str, at))}: {each['msg']}."
        for at, each in zip(places, error.errors[:5], strict=False)
    )
    return errors.answer(422, "invalid", " ".join(said))


@api.exception_handler(HttpError)
def _not_admitted(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, AuthenticationError):
        advice = "Send a key in the header “Authorization: Bearer KEY”."
        return errors.answer(401, "unauthorized", advice, keys.CHALLENGE)
    return errors.answer(error.status_code, "bad_request", "The body cannot be read as JSON.")


urls = api.urls
for _pattern in urls[0]:
    # Keys stand in for sessions here, and the documentation holds no data.
    assert _pattern.callback
    login_not_required(_pattern.callback)
