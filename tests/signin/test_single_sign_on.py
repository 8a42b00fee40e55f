"""Against a real OpenID Connect provider on loopback."""

import logging
from urllib.parse import parse_qsl, urlencode, urlsplit

import flask
import jwt
import oidc_provider_mock
import pytest
import requests
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.auth import get_user
from django.test import Client

from workbench.projects import access
from workbench.projects.models import Role, User
from workbench.signin import invitations
from workbench.signin.models import Identity

VERIFIED = {"email": "ada@example.test", "email_verified": True, "given_name": "Ada"}
pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore::DeprecationWarning")]


class Provider:
    """It keeps what its token endpoint was sent, and can be made to forge its ID tokens."""

    def __init__(self, server):
        self.url, self.asked, self.forge = f"http://localhost:{server.server_port}", {}, None
        server.app.after_request(self._after)

    def _after(self, response):
        if flask.request.path == "/oauth2/token" and response.status_code == 200:
            self.asked = flask.request.form.to_dict()
            if self.forge:
                said = jwt.decode(response.json["id_token"], options={"verify_signature": False})
                key = flask.g.oidc_provider_mock_storage.jwk.get_private_key()
                return flask.jsonify(response.json | {"id_token": self.forge(said, key)})
        return response

    def way_back(self, client, subject="a1", start="/sign-in/oidc/", **claims):
        requests.put(f"{self.url}/users/{subject}", json=VERIFIED | claims, timeout=30)
        there = client.get(start).url
        self.sent = dict(parse_qsl(urlsplit(there).query))
        back = requests.post(there, {"sub": subject}, allow_redirects=False, timeout=30)
        return back.headers["Location"].removeprefix("https://tagloom.test")

    def sign_in(self, client=None, **options):
        """Who is then signed in, if anyone."""
        client = client or Client()
        self.page = client.get(self.way_back(client, **options))
        return get_user(client).username


@pytest.fixture(scope="module")
def running():
    with pytest.MonkeyPatch.context() as patch, oidc_provider_mock.run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield Provider(server)


@pytest.fixture
def provider(running, settings):
    settings.OIDC_ISSUER, settings.SITE_URL = running.url, "https://tagloom.test"
    settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET = "tagloom", "client-secret"
    running.forge = None
    return running


@pytest.fixture
def ada():
    return User.objects.create_user("ada", "Ada@Example.test", "warp-and-weft")


def test_a_verified_email_finds_the_account_once_and_the_subject_ever_after(provider, ada):
    assert provider.sign_in() == "ada"
    assert provider.sign_in(email="renamed@example.test", email_verified=False) == "ada"
    assert provider.sign_in(subject="heir-to-the-address") == ""
    assert "another sign-in" in provider.page.text


def test_the_code_is_bound_by_pkce_and_comes_back_to_the_sites_own_address(provider, ada):
    provider.sign_in()
    assert provider.sent["code_challenge_method"] == "S256"
    assert provider.sent["code_challenge"] == create_s256_code_challenge(provider.asked["code_verifier"])
    assert provider.asked["redirect_uri"] == "https://tagloom.test/sign-in/oidc/callback/"


def test_a_link_and_not_a_form_leads_to_the_provider(provider, client):
    page = client.get("/sign-in/?next=/inbox/")
    assert 'href="/sign-in/oidc/?next=%2Finbox%2F"' in page.text
    assert "form-action 'self'" in page["Content-Security-Policy"].split("; ")


@pytest.mark.parametrize(("wanted", "reached"), [("/inbox/", "/inbox/"), ("//elsewhere.test/", "/")])
def test_it_leads_on_within_the_site_only(provider, ada, wanted, reached):
    provider.sign_in(start=f"/sign-in/oidc/?{urlencode({'next': wanted})}")
    assert provider.page.url == reached


@pytest.mark.parametrize(
    "claims",
    [
        {"email_verified": False},
        {"email_verified": "false"},
        {"email_verified": None},
        {"email": "ada@example.teſt"},
    ],
    ids=str,
)
def test_an_email_that_is_not_verified_or_only_looks_alike_finds_nobody(provider, ada, settings, claims):
    settings.OIDC_CREATE_USER = True
    assert provider.sign_in(**claims) == ""
    assert User.objects.count() == 1


def test_an_administrator_is_never_found_by_email_but_can_connect_with_their_password(provider, ada, browse):
    User.objects.update(is_superuser=True)
    assert provider.sign_in() == ""
    client = browse(ada, htmx=True)
    assert "not your password" in client.post("/sign-in/oidc/connect/", {"password": "wrong"}).text
    provider.sign_in(client)
    assert not Identity.objects.exists()
    assert (
        client.post("/sign-in/oidc/connect/", {"password": "warp-and-weft"})["HX-Redirect"]
        == "/sign-in/oidc/"
    )
    provider.sign_in(client)
    assert provider.sign_in() == "ada"


def test_the_same_subject_at_another_issuer_is_someone_else(provider, ada):
    ada.identities.create(issuer="https://former.test", subject="a1")
    assert provider.sign_in(email="bo@example.test") == ""


@pytest.mark.parametrize("is_connected", [True, False])
def test_a_deactivated_person_stays_out(provider, ada, settings, is_connected):
    settings.OIDC_CREATE_USER, client = True, Client()
    if is_connected:
        provider.sign_in(client)
    User.objects.update(is_active=False)
    assert client.get("/projects/").status_code == 302
    assert provider.sign_in() == ""
    assert "deactivated" in provider.page.text


def test_a_newcomer_needs_an_invitation_unless_the_site_takes_all(provider, administrator, project, settings):
    assert provider.sign_in() == ""
    invitations.invite(administrator, "ada@example.test", project, Role.DEVELOPER)
    assert provider.sign_in() == "ada"
    assert access.role_in(User.objects.get(first_name="Ada"), project) is Role.DEVELOPER
    settings.OIDC_CREATE_USER = True
    assert provider.sign_in(subject="b2", email="Admin@example.test") == "admin_2"
    made = User.objects.get(username="admin_2")
    assert (made.is_superuser, made.has_usable_password()) == (False, False)


def _signed(**changes):
    return lambda said, key: jwt.encode(said | changes, key, "RS256")


FORGERIES = {
    "unchanged": _signed(),
    "for another client": _signed(aud="other"),
    "from another issuer": _signed(iss="https://other.test"),
    "expired": _signed(exp=1),
    "of another sign-in": _signed(nonce="other"),
    "unsigned": lambda said, key: jwt.encode(said, None, "none"),
    "with another key": lambda said, key: jwt.encode(said, rsa.generate_private_key(65537, 2048), "RS256"),
}


@pytest.mark.parametrize("how", FORGERIES)
def test_only_a_true_token_is_taken(provider, ada, how):
    provider.forge = FORGERIES[how]
    assert provider.sign_in() == ("ada" if how == "unchanged" else "")


def test_the_way_back_works_once_and_in_the_browser_that_set_out(provider, ada, client):
    back = provider.way_back(client)
    assert Client().get(back).status_code == 403
    assert [client.get(back).status_code for _ in range(2)] == [302, 403]


def test_a_refusal_at_the_provider_is_told(provider, ada, client):
    client.get("/sign-in/oidc/")
    [state] = client.session["oidc_states"]
    page = client.get("/sign-in/oidc/callback/", {"state": state, "error": "access_denied"})
    assert "did not sign you in" in page.text


def test_a_wrong_issuer_is_logged_and_leaves_passwords_working(provider, ada, client, settings, caplog):
    settings.OIDC_ISSUER = f"{provider.url}/wrong"
    with caplog.at_level(logging.WARNING):
        assert client.get("/sign-in/oidc/").status_code == 403
    assert "404" in caplog.text
    assert client.post("/sign-in/", {"username": "ada", "password": "warp-and-weft"}).status_code == 302
