"""The same nights twice, in calm and under faults, and then a comparison."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from django.db.models import Count, Sum

from scheduling import registry
from scheduling.models import Run
from tests.drill import workload
from tests.drill.crowd import Crowd
from tests.drill.faults import WORKERS, Faults
from tests.live.deployment import Deployment
from tests.live.site import CHECKOUT, COMMAND, wait_for
from tests.servers import redis_server
from workbench import assets, installation

P95_SECONDS = 0.3
SHORT = ["kill_worker", "fill_disk", "flush_redis", "restart_postgresql", "kill_beat"]
FULL = [*SHORT, "kill_pool", "restart_redis", "restart_worker", "restart_postgresql", "kill_worker"]
FINISH = """
from tests.drill import workload
from tests.live.site import wait_for
import json
left = workload.runs("storm").filter(state__in=Run.OPEN).count()
if {wait}:
    wait_for(lambda: workload.has_ended("storm"), "the restored runs")
print(json.dumps([left, workload.results("calm"), workload.results("storm")]))
"""


class Drill:
    def __init__(self, folder, disk, postgresql, broker, short):
        self.folder, self.disk, self.postgresql, self.broker, self.short = (
            folder,
            disk,
            postgresql,
            broker,
            short,
        )
        self.dates, self.began, self.passed = 2 if short else 17, time.monotonic(), True

    def say(self, text):
        print(f"{time.monotonic() - self.began:4.0f} s  {text}", flush=True)

    def expect(self, promise, breaches):
        self.passed &= not breaches
        self.say(f"FAILED: {promise}: {breaches}" if breaches else f"ok: {promise}")

    def run(self):
        assets.ensure()
        installation.migrate()
        self.outside = self.postgresql.new_database()
        with Deployment(self.folder, dict(os.environ)) as self.deployment:
            self.deployment.start("web", *WORKERS, "beat")
            try:
                workload.set_up(self.folder, self.outside, self.dates)
                self.calm()
                self.storm()
            except BaseException:
                self.passed = False
                raise
            finally:
                if not self.passed:
                    self.explain()
        self.say("The drill passed." if self.passed else "The drill FAILED.")
        return self.passed

    def calm(self):
        crowd = self.crowd = Crowd(self.deployment.url, "calm")
        self.deployment.wait_until_ready()
        toured = [] if self.short else crowd.tour()
        self.say(f"Calm: {self.dates} nights, while {len(crowd.cookies)} people browse.")
        with crowd.browsing():
            workload.begin("calm", self.dates)
            self.wait("calm")
        self.expect("every page answered", [each for each in toured + crowd.visits if each.status != 200])
        seconds = [each.seconds for each in crowd.visits]
        p95 = quantiles(seconds, n=20)[-1]
        self.say(f"{len(seconds)} pages: median {median(seconds):.3f} s, p95 {p95:.3f} s.")
        if not self.short:
            slowest = sorted(crowd.visits, key=lambda each: -each.seconds)[:5]
            self.expect(f"p95 is under {P95_SECONDS} s", p95 >= P95_SECONDS and slowest)
        logged = [line for name in self.deployment.running for line in self.deployment.log(name)]
        self.expect("no error was logged", [line for line in logged if line["level"] == "ERROR"])
        self.judge_runs("calm")

    def storm(self):
        faults = Faults(self.deployment, self.disk, self.postgresql, self.broker)
        names = [
            name for name in (SHORT if self.short else FULL) if name != "fill_disk" or self.disk.can_fill
        ]
        if not self.disk.can_fill:
            self.say("NOT DRILLED: a full disk, since this account may not mount a tmpfs.")
        workload.begin("storm", self.dates)
        for number, name in enumerate(names):
            self.wait("storm", share=(0.3 if self.short else 0.7) * number / len(names))
            self.say(f"Fault: {name.replace('_', ' ')}, with {self.ended('storm')} runs ended.")
            getattr(faults, name)()
        self.tagloom(os.environ, "backup", self.folder / "backup")
        with ThreadPoolExecutor(1) as pool:
            restoring = pool.submit(self.restore)
            self.wait("storm")
            self.judge_runs("storm")
            hit = workload.runs("storm").aggregate(deaths=Sum("deaths"), failures=Sum("failures"))
            self.say(
                "Attempts that were lost: {deaths}. That failed, and were retried: {failures}.".format(**hit)
            )
            self.expect("the faults hit runs", not hit["deaths"] and hit)
            calm = self.compare()
            self.judge_restored(restoring.result(), calm)

    def ended(self, project):
        return workload.runs(project).exclude(state__in=Run.OPEN).count()

    def wait(self, project, share=None):
        """Gives up only when no run has ended for a long time."""
        enough = float("inf") if share is None else share * self.dates * workload.RUNS_A_DATE
        while (seen := self.ended(project)) < enough and not workload.has_ended(project):
            wait_for(
                lambda: time.sleep(0.2) or self.ended(project) > seen or workload.has_ended(project),
                "another run to end",
            )

    def judge_runs(self, project):
        runs = workload.runs(project)
        kinds = dict(runs.values_list("job__kind_name").annotate(Count("pk")))
        self.say(f"{runs.count()} runs: {kinds}")
        self.expect(
            "every kind ran", {name for name, kind in registry.KINDS.items() if kind.computes} - {*kinds}
        )
        self.expect("no run is missing", runs.count() < self.dates * workload.RUNS_A_DATE)
        unwell = runs.exclude(state__in=(Run.State.SUCCEEDED, Run.State.SUPERSEDED))
        self.expect("every run ended well", [f"{run}: {run.state}. {run.error}" for run in unwell])
        self.expect("no run or write is doubled", workload.doubled(project))

    def compare(self):
        calm, storm = map(workload.results, workload.PROJECTS)
        self.expect(f"all {len(calm)} results equal the calm ones", differences(calm, storm))
        orders = f"{self.dates * workload.ORDERS_A_DATE} rows"
        appended = {code: storm[code] for code in ("history", "synced", "fetched")}
        self.expect(
            "each order arrived once", {k: v for k, v in appended.items() if not v.startswith(orders)}
        )
        sent = [workload.deliveries(each, self.folder, self.outside) for each in workload.PROJECTS]
        self.expect(f"all {len(sent[0])} deliveries equal the calm ones", differences(*sent))
        if not self.short:
            self.expect(
                "every page answers again", [each for each in self.crowd.tour() if each.status != 200]
            )
            self.tagloom(os.environ, "verify")
        return calm

    def restore(self):
        empty = {"TAGLOOM_DATABASE_URL": self.postgresql.new_database().url}
        env = (
            os.environ | empty | {"TAGLOOM_HOME": str(self.folder / "restored"), "PYTHONPATH": str(CHECKOUT)}
        )
        self.tagloom(env, "restore", self.folder / "backup")
        return env

    def judge_restored(self, env, calm):
        """The full drill also starts it, and lets it finish what was under way at the backup."""
        finish = ["shell", "-v", "0", "-c", FINISH.format(wait=not self.short)]
        if self.short:
            _, restored, _ = json.loads(self.tagloom(env, *finish))
            return self.expect("the backup restores whole", differences(calm, restored))
        self.tagloom(env, "verify")
        with (
            redis_server() as broker,
            Deployment(self.folder, env | {"TAGLOOM_BROKER_URL": broker.url}) as copy,
        ):
            copy.start("worker restored", "beat restored")
            left, restored, resumed = json.loads(self.tagloom(copy.env, *finish))
        self.expect("the backup was taken under load", not left)
        self.expect("it restores whole", differences(calm, restored))
        return self.expect(
            f"its {left} unfinished runs end with the calm results", differences(calm, resumed)
        )

    def tagloom(self, env, *arguments):
        done = subprocess.run([*COMMAND, *arguments], env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def explain(self):
        for run in Run.objects.filter(state__in=Run.OPEN)[:20]:
            print(f"{run}: {run.state}. {run.error}{run.hold}")
        (kept := CHECKOUT / "test-results" / "drill").mkdir(parents=True, exist_ok=True)
        for log in self.folder.glob("*.log"):
            (kept / log.name).write_bytes(log.read_bytes())
        print(f"The servers' logs are in {kept}.")


def differences(one, other):
    return {key: (one.get(key), other.get(key)) for key in one | other if one.get(key) != other.get(key)}
