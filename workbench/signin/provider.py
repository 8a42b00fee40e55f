"""Talking to the OpenID Connect provider: the code flow, with state, a nonce and PKCE."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jwt
import requests
from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.views import OIDCAuthenticationRequestView

from workbench.engine.errors import UserError
from workbench.signin.identities import Claims
from workbench.signin.mailing import link_to

logger = logging.getLogger(__name__)

SECONDS = 10
CLOCK_SKEW_SECONDS = 60


@cache
def _options(issuer: str) -> dict[str, Any]:
    """The library's settings, most of them from the provider's own description."""
    answer = requests.get(f"{issuer.rstrip('/')}/.well-known/openid-configuration", timeout=SECONDS)
    answer.raise_for_status()
    if (found := answer.json())["issuer"].rstrip("/") != issuer.rstrip("/"):
        raise ValueError(f"TAGLOOM_OIDC_ISSUER is {issuer}, but the provider calls itself {found['issuer']}.")
    methods = found.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
    return {
        "issuer": found["issuer"],
        "OIDC_OP_AUTHORIZATION_ENDPOINT": found["authorization_endpoint"],
        "OIDC_OP_TOKEN_ENDPOINT": found["token_endpoint"],
        "OIDC_OP_USER_ENDPOINT": found.get("userinfo_endpoint"),
        "OIDC_OP_JWKS_ENDPOINT": found["jwks_uri"],
        "OIDC_TOKEN_USE_BASIC_AUTH": "client_secret_post" not in methods,
        "OIDC_AUTHENTICATION_CALLBACK_URL": "oidc_callback",
        "OIDC_RP_SCOPES": "openid email profile",
        "OIDC_RP_SIGN_ALGO": "RS256",
        "OIDC_USE_PKCE": True,
        "OIDC_TIMEOUT": SECONDS,
    }


def _setting(name: str, default: Any = None) -> Any:
    return _options(settings.OIDC_ISSUER).get(name, getattr(settings, name, default))


def _way_back() -> dict[str, str]:
    return {"redirect_uri": link_to(reverse("oidc_callback"))}


class _Departure(OIDCAuthenticationRequestView):
    get_settings = staticmethod(_setting)

    def get_extra_params(self, request: HttpRequest) -> dict[str, str]:
        return _way_back()


class _Client(OIDCAuthenticationBackend):
    """It is not among the site's backends, so that a code is taken only where its state is checked."""

    get_settings = staticmethod(_setting)

    def get_token(self, payload: dict[str, str]) -> dict[str, Any]:
        return super().get_token(payload | _way_back())

    def retrieve_matching_jwk(self, token: str) -> jwt.PyJWK:
        """A provider that has one key need not name it."""
        if jwt.get_unverified_header(token).get("kid"):
            return super().retrieve_matching_jwk(token)
        [key] = requests.get(self.OIDC_OP_JWKS_ENDPOINT, timeout=SECONDS).json()["keys"]
        return jwt.PyJWK(key)

    def get_payload_data(self, token: str, key: jwt.PyJWK) -> dict[str, Any]:
        """The library checks neither who issued it nor for whom."""
        return jwt.decode(
            token,
            key,
            algorithms=[self.OIDC_RP_SIGN_ALGO],
            issuer=_setting("issuer"),
            audience=self.OIDC_RP_CLIENT_ID,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )

    def get_or_create_user(self, access_token: str, id_token: str, payload: dict[str, Any]) -> Claims:
        said = payload
        if "email_verified" not in payload and self.OIDC_OP_USER_ENDPOINT:
            said = self.get_userinfo(access_token, id_token, payload)
        if not payload["sub"] or said["sub"] != payload["sub"]:
            raise ValueError("The token and the user info are not of one person.")
        email = str(said.get("email") or "")
        # Some other letters have an ASCII one as their upper or lower case.
        is_trusted = said.get("email_verified") in (True, "true") and email.isascii()
        names = (str(said.get(key) or "") for key in ("given_name", "family_name"))
        return Claims(payload["iss"], payload["sub"], email if is_trusted else "", *names)


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except (requests.RequestException, jwt.PyJWTError, SuspiciousOperation, KeyError, ValueError) as error:
        logger.warning("Signing in by OpenID Connect failed: %r", error)
        said = _("Signing in with %(provider)s failed. Try again. The server's log has the cause.")
        raise UserError(said % {"provider": settings.OIDC_NAME}) from None


def depart(request: HttpRequest) -> HttpResponse:
    """A redirect to the provider."""
    with _talking():
        return _Departure().get(request)


def claims_from(request: HttpRequest) -> Claims:
    """Of the person whom the provider has sent back."""
    begun = request.session.get("oidc_states", {}).pop(request.GET.get("state"), None)
    request.session.modified = True
    if not begun:
        raise UserError(_("This sign-in was begun in another browser, or is over. Try again."))
    if not request.GET.get("code"):
        raise UserError(_("%(provider)s did not sign you in.") % {"provider": settings.OIDC_NAME})
    with _talking():
        return _Client().authenticate(request, nonce=begun["nonce"], code_verifier=begun["code_verifier"])
