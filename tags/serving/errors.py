"""Every error of the API is JSON: a word for programs, and a sentence for people."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import patch_cache_control

from workbench.catalog.reading import NoRows
from workbench.engine.errors import UserError
from workbench.engine.failures import UnreadableFile
from workbench.projects.access import Forbidden, NotFound

ROOT = "/api/"
_KINDS = {
    NotFound: (404, "not_found"),
    Forbidden: (403, "forbidden"),
    NoRows: (409, "no_result"),
    UnreadableFile: (500, "server_error"),
    UserError: (422, "invalid"),
}
_PLAIN = {
    404: ("not_found", "There is no such address. /api/v1/docs lists them."),
    405: (
        "method_not_allowed",
        "This address does not take that method. The Allow header has those it does.",
    ),
    500: ("server_error", "Tagloom itself failed. The cause is in the server's log."),
}


class Refusal(UserError):
    def __init__(self, status: int, word: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.word, self.headers = status, word, headers


def answer(status: int, word: str, message: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": word, "message": message}, status=status, headers=headers)


def answer_to(error: UserError) -> JsonResponse:
    if isinstance(error, Refusal):
        return answer(error.status, error.word, str(error), error.headers)
    return answer(*next(each for kind, each in _KINDS.items() if isinstance(error, kind)), str(error))


def as_json(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """For what Django answers itself, before or after the API."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not f"{request.path}/".startswith(ROOT):
            return response
        if (status := response.status_code) >= 400 and "json" not in response.get("Content-Type", ""):
            plain = _PLAIN.get(status, ("bad_request", f"{HTTPStatus(status).description}."))
            allowed = {"Allow": response["Allow"]} if "Allow" in response else None
            response = answer(status, *plain, allowed)
        patch_cache_control(response, no_store=True)
        return response

    return middleware
