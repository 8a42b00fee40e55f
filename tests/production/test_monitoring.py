import json
import logging
import math

import pytest
from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from scheduling.alerts import pulses
from scheduling.guarding import guarded
from workbench.monitoring import logs

TOKEN = {"Authorization": "Bearer s3cret"}


def scraped(client):
    text = client.get("/metrics", headers=TOKEN).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return text, {(sample.name, *sample.labels.values()): sample.value for sample in samples}


@pytest.mark.parametrize("path", ["/health", "/ready", "/ready/"])
def test_a_probe_needs_no_account_host_name_or_tls(client, storage, settings, path):
    settings.SECURE_SSL_REDIRECT = True
    answer = client.get(path, headers={"Host": "pod.invalid"})
    assert (answer.status_code, set(answer.json().values())) == (200, {True})


def test_without_its_database_it_is_alive_but_not_ready(client, storage, settings):
    def refuse(*_):
        raise OperationalError("password of loom")

    settings.METRICS_TOKEN = "s3cret"
    with connection.execute_wrapper(refuse):
        assert client.get("/health").status_code == 200
        answer = client.get("/ready")
        assert (answer.status_code, answer.json()) == (503, {"database": False, "home": True})
        assert scraped(client)[1]["tagloom_up", "database"] == 0


@pytest.mark.parametrize(
    ("token", "sent"), [("", ""), ("", "Bearer "), ("s3cret", ""), ("s3cret", "Bearer é")]
)
def test_metrics_are_only_for_the_token(client, settings, token, sent):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_metrics_count_runs_and_requests_and_name_nothing(client, shop, browse, settings):
    settings.METRICS_TOKEN = "s3cret"
    shop.build()
    shop.queue()
    before = scraped(client)[1].get(("tagloom_request_seconds_count", "2xx"), 0)
    browse(shop.user).get("/p/shop/")
    text, values = scraped(client)
    assert values["tagloom_request_seconds_count", "2xx"] == before + 1
    assert [values["tagloom_runs_open", state] for state in ("queued", "running")] == [1, 0]
    assert values["tagloom_runs_ended_last_hour", "succeeded"] == 1
    assert [word for word in ("shop", "activity", "orders", "owner") if word in text] == []


def test_a_new_web_process_does_not_vouch_for_a_beat_that_it_has_not_heard(client, db, settings, tmp_path):
    settings.METRICS_TOKEN, settings.PULSE_ROOT, settings.PULSES_EXPECTED_AT = "s3cret", tmp_path, math.inf
    pulses.give("worker")
    values = scraped(client)[1]
    assert (values["tagloom_up", "worker"], values["tagloom_up", "beat"]) == (1, 0)


def test_a_fault_of_beat_with_one_run_is_logged_with_its_id(shop, caplog):
    guarded(int, run := shop.build())
    assert [record.run for record in caplog.records] == [run.pk]


def test_a_json_line_is_one_line_with_its_run_and_traceback(monkeypatch):
    monkeypatch.setattr(logs, "_run", 7)
    error = (ValueError, ValueError("why"), None)
    record = logging.makeLogRecord({"msg": "a\n%s", "args": ("b",), "exc_info": error})
    logs.add_run(record)
    [line] = map(json.loads, logs.JsonFormatter().format(record).splitlines())
    assert (line["run"], line["message"], line["traceback"]) == (7, "a\nb", "ValueError: why")
