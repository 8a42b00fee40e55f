import threading
from contextlib import closing

from workbench.engine import metering
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.frames.workers import Workers


def test_memory_is_given_back_only_once_a_kernel_that_was_left_running_has_ended(monkeypatch):
    meter, began, ended, seen = metering.Meter(1, Engine.PANDAS), threading.Event(), threading.Event(), []
    with closing(Workers(Budget(meter=meter))) as workers:
        kernel = workers.start(lambda: (began.set(), ended.wait()))
        began.wait()
    monkeypatch.setattr(metering, "give_back_memory", lambda: seen.append(kernel.done()))
    threading.Timer(0.05, ended.set).start()
    meter.give_back()
    assert seen == [True]
