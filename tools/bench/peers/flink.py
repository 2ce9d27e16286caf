"""Flink SQL on the same readings as flat rows of four numbers."""

import csv
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.files import WORKLOADS
from bench.measure import Cost
from bench.messages import EX, SENSORS, Streams, messages
from bench.peers.answers import Reports
from bench.peers.install import BIN, HERE

ROWS = {"csv": "%(n)d,%(millis)d,%(sensor)d,%(value).2f",
        "json": '{"id":%(n)d,"millis":%(millis)d,"sensor":%(sensor)d,"reading":%(value).2f}'}
JAVA_OPTIONS = ["-XX:+UseParallelGC", "-Xms4g", "-Xmx4g"]


@dataclass(frozen=True)
class Job:
    workload: str
    syntax: str
    parallelism: int
    count: int

    def rows(self, streams: Streams) -> Path:
        """A folder with a file for each reader, among which the rows are dealt."""
        folder = streams.folder / f"rows-{self.syntax}-{self.parallelism}-{self.count}"
        if not folder.exists():
            folder.mkdir()
            lines = list(messages(lambda: [ROWS[self.syntax]], self.count))
            for part in range(self.parallelism):
                (folder / str(part)).write_text("".join(lines[part::self.parallelism]))
        return folder

    def script(self, streams: Streams, results: Path) -> Path:
        rooms, script = streams.folder / "rooms.csv", results.with_suffix(".sql")
        rooms.write_text("".join(f"{n},{n // 10}\n" for n in range(SENSORS)))
        name, seconds = WORKLOADS[self.workload]
        text = (HERE / "tables.sql").read_text() + (HERE / f"{name}.sql").read_text()
        script.write_text(text.format(parallelism=self.parallelism, rows=self.rows(streams),
                                      syntax=self.syntax, rooms=rooms, results=results,
                                      seconds=seconds))
        return script


def read_reports(results: Path) -> Reports:
    reports = defaultdict(list)
    for part in results.iterdir():
        with part.open() as lines:
            for close, sensor, room, number in csv.reader(lines):
                iris = [f"{EX}room/{room}"] * bool(room) + [f"{EX}sensor/{sensor}"]
                reports[close].append((iris, float(number)))
    return [reports[close] for close in sorted(reports)]


def run(streams: Streams, jobs: list[Job]) -> dict[Job, tuple[Cost, Path]]:
    """The cost and results of each job. They share a JVM, and a job's best run counts."""
    folder = streams.folder / "flink"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    outputs = [folder / str(number) for number in range(len(jobs))]
    libraries = next(BIN.parent.glob("lib/python*/site-packages/pyflink/lib"))
    printed = subprocess.check_output(
        [BIN / "java", *JAVA_OPTIONS, f"-Djava.io.tmpdir={folder}", "-cp", libraries / "*",
         HERE / "FlinkJobs.java", *(job.script(streams, out) for job, out in zip(jobs, outputs))],
        text=True)
    runs = [(job, (Cost(*map(float, line.split())), out))
            for job, line, out in zip(jobs, printed.splitlines(), outputs, strict=True)]
    return dict(sorted(runs, key=lambda run: -run[1][0].cpu))
