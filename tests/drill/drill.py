"""The same nights twice, in calm and under faults, and then a comparison."""

import json
import os
import subprocess
import time
from contextlib import suppress
from statistics import median, quantiles

from django.conf import settings
from django.db import Error
from django.db.models import Count, Sum
from django.utils import timezone

from scheduling import registry
from scheduling.models import Run
from tests.drill import workload
from tests.drill.crowd import Crowd
from tests.drill.faults import WORKERS, Faults
from tests.drill.report import Report
from tests.live.deployment import Deployment
from tests.live.site import CHECKOUT, COMMAND, wait_for
from tests.servers import redis_server
from workbench import assets, installation
from workbench.catalog.models import StoredFile
from workbench.keeping import verifying
from workbench.keeping.retention import orphans

P95_SECONDS = 0.3
# The run of the killed worker is the new beat's to rescue, and is still open at the backup.
SHORT = ["fill_disk", "flush_redis", "restart_postgresql", "kill_worker", "kill_beat"]
FULL = ["kill_worker", "restart_postgresql", "kill_pools", "restart_redis", "restart_worker", *SHORT]
SERVICES = ("web", *WORKERS, "beat")


class Drill(Report):
    def __init__(self, folder, disk, database, broker, short):
        super().__init__()
        self.folder, self.disk, self.database, self.broker = folder, disk, database, broker
        self.short, self.dates = short, 2 if short else 17

    def run(self):
        assets.ensure()
        installation.migrate()
        self.outside = self.database.new_database()
        with Deployment(self.folder, dict(os.environ), nice=not self.short) as self.deployment:
            try:
                self.deployment.start(*SERVICES, *([] if self.short else ["web 2", "beat 2"]))
                workload.set_up(self.folder, self.outside, self.dates)
                self.calm()
                self.storm()
                calm = self.judge_results()
                self.judge_servers()
                self.deployment.close()
                self.judge_backup(calm)
            except BaseException:
                self.passed = False
                raise
            finally:
                if not self.passed:
                    self.keep_logs()

    def calm(self):
        crowd = self.crowd = Crowd(self.deployment.urls, "calm")
        self.deployment.wait_until_ready()
        self.deployment.wait_until_started()
        toured = [] if self.short else crowd.tour()
        self.say(f"Calm: {self.dates} nights, while {len(crowd.cookies)} people browse.")
        with crowd.browsing(once=self.short):
            workload.begin("calm", self.dates)
            crowd.add_runs(workload.runs("calm").order_by("business_date")[:6])
            self.wait("calm")
        self.expect("every page answered", [each for each in toured + crowd.visits if each.status != 200])
        if not self.short:
            self.judge_speed(crowd.visits)
            self.deployment.stop("beat 2")
        logged = [line for name in self.deployment.running for line in self.deployment.log(name)]
        self.expect(
            "no error was logged", [line for line in logged if line["level"] not in ("INFO", "WARNING")]
        )
        self.judge_runs("calm")

    def judge_speed(self, visits):
        for what, is_part in (("pages", False), ("parts that pages fetch", True)):
            seconds = [each.seconds for each in visits if each.is_part == is_part]
            p95 = quantiles(seconds, n=20)[-1]
            self.say(f"{len(seconds)} {what}: median {median(seconds):.3f} s, p95 {p95:.3f} s.")
            if not is_part:
                slowest = sorted(visits, key=lambda each: -each.seconds)[:10]
                self.expect(f"p95 is under {P95_SECONDS} s", p95 >= P95_SECONDS and slowest)

    def storm(self):
        faults = Faults(self.deployment, self.disk, self.database, self.broker)
        names = [
            name for name in (SHORT if self.short else FULL) if name != "fill_disk" or self.disk.can_fill
        ]
        self.say(f"Storm: {self.dates} nights, and {len(names)} faults.")
        workload.begin("storm", self.dates)
        for number, name in enumerate(names):
            self.wait("storm", share=0 if self.short else 0.4 * number / len(names))
            self.say(
                f"{name.replace('_', ' ')}, after {self.ended('storm')} runs: {getattr(faults, name)()}."
            )
        self.last_fault_at = timezone.now()
        self.tagloom(os.environ, "backup", self.folder / "backup")
        self.wait("storm")
        self.judge_runs("storm")
        hit = workload.runs("storm").aggregate(deaths=Sum("deaths"), failures=Sum("failures"))
        self.say(
            "Attempts that were lost: {deaths}. That failed, and were retried: {failures}.".format(**hit)
        )
        spared = [run for run in faults.cut_off if Run.objects.get(pk=run.pk).attempt == run.attempt]
        self.expect("each run that was cut off was tried again", spared)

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
        computing = {name for name, kind in registry.KINDS.items() if kind.computes}
        self.expect("every kind ran", computing - set(kinds))
        self.expect("every job ran for every night", workload.missing(project, self.dates))
        unwell = runs.exclude(state__in=(Run.State.SUCCEEDED, Run.State.SUPERSEDED))
        self.expect("every run ended well", [f"{run}: {run.state}. {run.error}" for run in unwell])
        puzzled = runs.filter(log__text__contains="Tagloom itself failed")
        self.expect("every failure named its cause", list(puzzled.values_list("pk", "log__text")))
        self.expect("no run or write is doubled", workload.doubled(project))

    def judge_results(self):
        """After retention, which must take what the killed runs left, and nothing else."""
        removed = orphans.remove(timezone.now() + orphans.grace())
        on_disk = {path.name for path in settings.DATA_ROOT.iterdir()}
        listed = set(StoredFile.objects.values_list("name", flat=True))
        self.expect(f"retention took {removed} stray files, and left the listed ones", on_disk ^ listed)
        self.expect(f"all {len(listed)} stored files are sound", verifying.verify().faults)
        calm, storm = map(workload.results, workload.PROJECTS)
        self.compare(f"all {len(calm)} results equal the calm ones", calm, storm)
        self.expect("each order arrived once", workload.miscounted(storm, self.dates))
        sent = [workload.deliveries(each, self.folder, self.outside) for each in workload.PROJECTS]
        self.expect("each night was delivered", len(sent[0]) != self.dates + 1 and list(sent[0]))
        self.compare(f"all {len(sent[0])} deliveries equal the calm ones", *sent)
        return calm

    def judge_servers(self):
        ended = [name for name in SERVICES if self.deployment.running[name].poll() is not None]
        ended += [name for name in SERVICES if "is being started again" in self.deployment.text(name)]
        self.expect("no process ended by itself", ended)
        visits = self.crowd.tour(1 if self.short else None)
        self.expect("pages answer again", [each for each in visits if each.status != 200])
        if not self.short:
            since = self.last_fault_at.isoformat()
            idle = [
                name
                for name in WORKERS
                if not any("run" in line and line["time"] > since for line in self.deployment.log(name))
            ]
            self.expect("both workers took runs after the last fault", idle)

    def judge_backup(self, calm):
        """The full drill also starts the copy, and lets it finish what was open at the backup."""
        env = os.environ | {
            "TAGLOOM_DATABASE_URL": self.database.new_database().url,
            "TAGLOOM_HOME": str(self.folder / "restored"),
            "PYTHONPATH": str(CHECKOUT),
        }
        self.tagloom(env, "restore", self.folder / "backup")
        found = self.survey(env)
        self.expect(f"the backup was taken with {found['open']} runs open", not found["open"])
        self.expect("its files are sound", found["faults"])
        self.compare("it restores whole", calm, found["calm"])
        if self.short:
            return
        with (
            redis_server() as broker,
            Deployment(self.folder, env | {"TAGLOOM_BROKER_URL": broker.url}) as copy,
        ):
            copy.start("worker restored", "beat restored")
            found = self.survey(copy.env, wait=True)
        self.compare("its open runs end with the calm results", calm, found["storm"])

    def survey(self, env, wait=False):
        script = f"from tests.drill import workload; workload.print_survey(wait={wait})"
        return json.loads(self.tagloom(env, "shell", "--no-imports", "-c", script))

    def tagloom(self, env, *arguments):
        done = subprocess.run([*COMMAND, *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def keep_logs(self):
        (kept := CHECKOUT / "test-results" / "drill").mkdir(parents=True, exist_ok=True)
        for log in self.folder.glob("*.log"):
            (kept / log.name).write_bytes(log.read_bytes())
        self.say(f"The servers' logs are in {kept}.")
        with suppress(Error):
            for run in Run.objects.filter(state__in=Run.OPEN)[:20]:
                self.say(f"{run}: {run.state}. {run.error}{run.hold}")
