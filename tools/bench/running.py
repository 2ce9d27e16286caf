"""Nodes on loopback, for the benchmarks that go through them."""

import http.client
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.measure import BINARY


class Node:
    def __init__(self, process: "subprocess.Popen[bytes]", address: str) -> None:
        self.process, self.address, self.url = process, address, f"http://{address}"
        self.connection = http.client.HTTPConnection(address, timeout=120)

    def request(self, method: str, path: str, body: bytes = b"") -> bytes:
        self.connection.request(method, path, body)
        reply = self.connection.getresponse()
        text = reply.read()
        if reply.status >= 300:
            raise SystemExit(text.decode())
        return text

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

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
