"""Nodes on loopback, for the benchmarks that go through them."""

import http.client
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.measure import BINARY, Cost

READINGS = "streams: {readings: }"
# For a broker that drops nothing, and logs who subscribes.
PATIENT = "max_queued_messages 0\nlog_type subscribe\nlog_type information"


def cpu_of(pid: int) -> float:
    # The id of a process's CPU clock, as clock_getcpuclockid makes it.
    return time.clock_gettime(~pid << 3 | 2)


class Node:
    def __init__(self, process: "subprocess.Popen[bytes]", address: str) -> None:
        self.process, self.address, self.url = process, address, f"http://{address}"
        self.connection = http.client.HTTPConnection(address, timeout=120)

    def request(self, method: str, path: str, body: bytes = b"",
                headers: dict[str, str] | None = None) -> bytes:
        self.connection.request(method, path, body, headers or {})
        reply = self.connection.getresponse()
        text = reply.read()
        if reply.status >= 300:
            raise SystemExit(text.decode())
        return text

    def holds(self, count: int) -> bool:
        """Whether `readings` has this many elements."""
        self.connection.request("HEAD", f"/streams/readings/elements/{count - 1}")
        with self.connection.getresponse() as reply:
            return reply.status == 200

    def cpu(self) -> float:
        return cpu_of(self.process.pid)

    def wait_until_idle(self) -> None:
        before = -1.0
        while (now := self.cpu()) - before > 0.002:
            before = now
            time.sleep(0.2)

    @contextmanager
    def timed(self) -> Iterator[Cost]:
        """Adds what the block costs the node."""
        cost, cpu, start = Cost(0, 0), self.cpu(), time.monotonic()
        yield cost
        cost.cpu += self.cpu() - cpu
        cost.wall += time.monotonic() - start

    def memory(self, field: str = "VmRSS") -> float:
        """In MiB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0]) / 1024


@contextmanager
def running_node(parent: Path, config: str = "") -> Iterator[Node]:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        log = Path(folder) / "log"
        (Path(folder) / "wesp.yaml").write_text(config)
        with log.open("w") as out:
            process = subprocess.Popen([BINARY, "serve", "wesp.yaml", "--listen", "127.0.0.1:0"],
                                       cwd=folder, stderr=out)
        try:
            while not (found := re.search(r"listening at http://(\S+?)/", log.read_text())):
                if process.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.01)
            yield Node(process, found[1])
        finally:
            process.terminate()
            process.wait()
