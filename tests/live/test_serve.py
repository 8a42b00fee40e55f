"""`tagloom serve`, with its real processes."""

import signal
import socket
import stat

import pytest

from tests.live.site import Site, free_port, processes, wait_for


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl_c", "kill_9"])
def test_ending_serve_ends_all_its_processes(site, how):
    site.start()
    children = set().union(*site.family().values())
    assert site.stop(how) == (0 if how == signal.SIGINT else -how)
    wait_for(lambda: not children & {pid for pid, *_ in processes()}, "its processes to end")
    assert "Traceback" not in site.log


def test_a_new_home_is_private_and_a_busy_port_is_named(tmp_path):
    site = Site(tmp_path, untouched=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.tagloom("serve", "--port", port := taken.getsockname()[1], check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert f"Port {port} cannot be used" in done.stderr
    for path in (site.home, site.home / "secret_key", site.home / "tagloom.sqlite3"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_broker_that_does_not_answer_is_named_without_its_password(site):
    site.env["TAGLOOM_BROKER_URL"] = f"redis://:hunter2@127.0.0.1:{free_port()}/0"
    done = site.tagloom("serve", "--port", 0, check=False)
    assert (done.returncode, "hunter2" in done.stderr) == (1, False)
    assert "TAGLOOM_BROKER_URL" in done.stderr
