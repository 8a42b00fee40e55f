"""A real Spark Connect server on loopback, which pyspark's own jars provide."""

import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

PATIENCE = 120
_SETTINGS = {
    "spark.master": "local[2]",
    "spark.log.level": "ERROR",
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.catalogImplementation": "in-memory",
    # On so few rows, compiling and describing a query would cost more than running it.
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "100",
    # A task heeds an interrupt only between its batches.
    "spark.sql.parquet.columnarReaderBatchSize": "64",
    # A cluster's own settings must not show in any result.
    "spark.sql.ansi.enabled": "false",
    "spark.sql.session.timeZone": "America/New_York",
}
# The server lives too briefly to gain from the optimising compiler.
_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC -Xms2g -XX:MetaspaceSize=1g "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(folder, **settings):
    """Gives its process, and a function that waits for it and gives its port."""
    home, port = Path(find_spec("pyspark").origin).parent, free_port()
    settings = _SETTINGS | settings | {"spark.connect.grpc.binding.port": port, "spark.local.dir": folder}
    command = [
        *(home / "bin/spark-submit", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *("--driver-memory", "2g", "--driver-java-options", _JAVA),
        *(f"--conf={name}={value}" for name, value in settings.items()),
        "spark-internal",
    ]
    environment = os.environ | {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env=environment)

    def ready():
        deadline = time.monotonic() + PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return port
            time.sleep(0.1)
        raise AssertionError((folder / "log").read_text())

    try:
        yield process, ready
    finally:
        process.kill()
        process.wait()


class Relay:
    """A port that leads to the server, and can be cut as if the cluster had gone down."""

    def __init__(self, url):
        self._to, self.port = ("127.0.0.1", int(url.rpartition(":")[2])), free_port()
        self.url, self._sockets = f"sc://127.0.0.1:{self.port}", []

    def open(self):
        self._sockets.append(listener := socket.create_server(("127.0.0.1", self.port)))
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def cut(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop(0) as each:
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                self._sockets += (ends := [listener.accept()[0], socket.create_connection(self._to)])
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
