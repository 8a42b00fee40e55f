"""`web`, `worker` and `beat` on PostgreSQL and Redis, and the nginx example before them."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from tests.live.deployment import Deployment
from tests.live.pages import PASSWORD
from tests.live.site import CHECKOUT, Site, free_port, wait_for
from tests.servers import PRODUCTION, nginx_server, until_exit

pytestmark = pytest.mark.skipif(not PRODUCTION, reason="`make test-production` runs these.")

PREPARE = """
from tests.workshop import *
from workbench.projects.accounts import site_administrator
(admin := site_administrator()).set_password({password!r}); admin.save()
shop = Workshop(services.create_project(admin, "shop"), admin, Path({folder!r}))
shop.load(); shop.publish(activity()); shop.queue(); shop.queue()
"""
NAME = "localhost"


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    """Its commands all start at once on an empty database."""
    site, port = Site(tmp_path_factory.mktemp("deployed"), untouched=True), free_port()
    site.env |= {"TAGLOOM_SITE_URL": f"https://{NAME}:{port}", "TAGLOOM_WORKERS": "1"}
    with Deployment(site.folder, site.env | {"TAGLOOM_METRICS_TOKEN": "token"}) as deployment:
        deployment.start("web", "worker")
        site.env["PYTHONPATH"] = str(CHECKOUT)
        site.tagloom("shell", "-c", PREPARE.format(password=PASSWORD, folder=str(site.folder)))
        deployment.wait_until_ready()
        yield site, deployment, port


def test_check_finds_nothing_wrong_for_deployment(deployed):
    assert "no issues" in deployed[0].tagloom("check", "--deploy", "--fail-level", "WARNING").stdout


def test_a_worker_that_is_told_to_stop_finishes_its_run_and_takes_no_other(deployed):
    site, deployment, _ = deployed

    def states():
        return site.query("SELECT state, attempt FROM scheduling_run ORDER BY id")

    with site.database.connect() as session, session.transaction():
        # Holds the run where it first looks for its input's files.
        session.execute("LOCK TABLE catalog_versionfile")
        deployment.start("beat")
        wait_for(lambda: states()[0] == ("running", 1), "the run to start")
        deployment.running["worker"].send_signal(signal.SIGTERM)
        wait_for(lambda: "Warm shutdown" in deployment.text("worker"), "the worker to hear")
        assert deployment.stop("beat") == 0
    assert deployment.running["worker"].wait(90) == 0
    assert states() == [("succeeded", 1), ("queued", 0)]
    assert [(line["run"], line["message"].split(": ")[1]) for line in deployment.log("worker")] == [
        (1, "attempt 1 started."),
        (1, "attempt 1 ended. Its state"),
    ]


@pytest.fixture(scope="module")
def proxied(deployed):
    """Gives sessions that trust the certificate, each from a loopback address of its own."""
    site, deployment, port = deployed
    key, certificate = site.folder / "key.pem", site.folder / "certificate.pem"
    made = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={NAME}"]
    made += ["-addext", f"subjectAltName=DNS:{NAME}", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", *made], check=True, capture_output=True)
    example = (CHECKOUT / "deploy/nginx.conf").read_text()
    for old, new in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "server 127.0.0.1:8001;": "",
        "127.0.0.1:8000;": f"127.0.0.1:{deployment.port};",
        "tagloom.example.com": NAME,
        "/etc/ssl/tagloom/fullchain.pem": certificate,
        "/etc/ssl/tagloom/privkey.pem": key,
    }.items():
        example = example.replace(old, str(new))

    @contextmanager
    def client(address):
        with requests.Session() as session:
            session.trust_env, session.verify = False, str(certificate)
            session.get_adapter("https://").init_poolmanager(1, 1, source_address=(address, 0))
            session.headers["Origin"] = session.base = f"https://{NAME}:{port}"
            yield session

    until_exit(lambda: nginx_server(example, port))
    return client


def post(session, path, files=None, headers=None, **data):
    session.get(session.base + path)
    data["csrfmiddlewaretoken"] = session.cookies["tagloom_csrf"]
    return session.post(session.base + path, data, files=files, headers=headers, allow_redirects=False)


def test_behind_nginx_a_lockout_is_of_the_real_address_whatever_the_client_claims(deployed, proxied):
    with proxied("127.0.0.2") as guesser, proxied("127.0.0.3") as owner:
        for n in range(5):
            claim = {"X-Forwarded-For": f"127.0.1.{n}"}
            answer = post(guesser, "/sign-in/", headers=claim, username="admin", password="wrong")
        assert answer.status_code == 429
        assert deployed[0].query("SELECT host(ip_address) FROM axes_accessattempt") == [("127.0.0.2",)]
        assert post(owner, "/sign-in/", username="admin", password=PASSWORD).status_code == 302
        assert [cookie.secure for cookie in owner.cookies] == [True, True]


def test_behind_nginx_a_large_upload_arrives_whole(deployed, proxied):
    size = int(os.environ.get("TEST_UPLOAD_MIB", 20)) * 2**20
    with proxied("127.0.0.3") as owner:
        post(owner, "/sign-in/", username="admin", password=PASSWORD)
        answer = post(owner, "/p/shop/uploads/", files={"file": ("big.csv", b"1,2\n" * (size // 4))})
    assert (answer.status_code, "max-age" in answer.headers["Strict-Transport-Security"]) == (302, True)
    assert deployed[0].query("SELECT size FROM catalog_upload") == [(size,)]


def test_plain_http_is_sent_to_the_site_and_only_probes_are_answered(deployed, proxied):
    _, deployment, port = deployed
    moved = deployment.get("/sign-in/", allow_redirects=False)
    assert moved.headers["Location"] == f"https://{NAME}:{port}/sign-in/"
    token = {"Authorization": "Bearer token"}
    assert 'tagloom_up{part="broker"} 1.0' in deployment.get("/metrics", headers=token).text
    with proxied("127.0.0.2") as stranger:
        assert stranger.get(f"{stranger.base}/metrics", headers=token).status_code == 404


def test_a_web_server_that_is_told_to_stop_finishes_its_request_and_takes_no_other(deployed):
    """The last test here, since it leaves no web server."""
    site, deployment, _ = deployed

    def is_refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", deployment.port)) != 0

    with ThreadPoolExecutor(1) as pool, site.database.connect() as session, session.transaction():
        session.execute("LOCK TABLE scheduling_job")
        answer = pool.submit(deployment.get, "/metrics", headers={"Authorization": "Bearer token"})
        wait_for(lambda: site.query("SELECT 1 FROM pg_locks WHERE NOT granted"), "the request")
        deployment.running["web"].terminate()
        wait_for(is_refused, "the port to close")
    assert "tagloom_schedule_delay_seconds" in answer.result().text
    assert deployment.running["web"].wait(90) == 0
