"""Runs each engine on each workload, checks its answers against wesp's, and draws the outcome."""

import gc
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from bench.files import WORKLOADS
from bench.lifting import MAPPING, as_csv, records
from bench.measure import BINARY, Cost, cost_of, header, query_text, rate, row, run_query
from bench.messages import Streams
from bench.peers import flink
from bench.peers.answers import Reports, check, read_results
from bench.peers.install import BIN, HERE, MODULES, install
from bench.peers.plot import Result, draw

PLOT = HERE.parents[2] / "docs/peers.svg"
COLUMNS = [f"{workload}, {clock}" for clock in ("CPU", "wall") for workload in WORKLOADS]


def our_answers(streams: Streams, workload: str, count: int) -> Reports:
    run_query(streams, query_text(*WORKLOADS[workload]), streams.file(count=count))
    return read_results(streams.folder / "results.jsonl")


def wesp(streams: Streams) -> Iterator[Result]:
    for label, file in [("JSON-LD", streams.file()),
                        ("CSV, mapped to RDF", records(streams, as_csv))]:
        options = ["--mapping", str(MAPPING)] if "CSV" in label else []
        for workload, query in WORKLOADS.items():
            yield Result("wesp", label, workload, streams.elements,
                         run_query(streams, query_text(*query), file, *options))


def flink_sql(streams: Streams) -> Iterator[Result]:
    """A job's cost is that of all the rows less that of a tenth, which leaves start-up out."""
    whole, tenth = streams.elements, streams.elements // 10
    cores = len(os.sched_getaffinity(0))
    settings = dict.fromkeys(product(flink.ROWS, (1, cores)))
    jobs = [flink.Job(workload, *setting, whole) for setting in settings for workload in WORKLOADS]
    warm_up = [replace(job, count=tenth) for job in jobs]
    again = [job for job in jobs if job.workload == "C"]  # which is too short to time only once
    done = flink.run(streams, warm_up + jobs + again + warm_up)
    answers = {workload: our_answers(streams, workload, whole) for workload in WORKLOADS}
    for job in jobs:
        (cost, results), (base, _) = done[job], done[replace(job, count=tenth)]
        if cost.cpu <= base.cpu or cost.wall <= base.wall:
            raise SystemExit("Flink's start-up hides so little work; give more --elements")
        ours = answers[job.workload]
        # Flink goes on after the input's end, until its windows are empty.
        check("Flink", flink.read_reports(results)[:len(ours)], ours)
        yield Result("Flink SQL", f"flat {job.syntax.upper()}, parallelism {job.parallelism}",
                     job.workload, whole - tenth, Cost(cost.cpu - base.cpu, cost.wall - base.wall))


def oxigraph(streams: Streams) -> Iterator[Result]:
    count, output = streams.elements // 10, streams.folder / "oxigraph.jsonl"
    for workload, (name, seconds) in WORKLOADS.items():
        query = re.sub(r"FROM NAMED WINDOW.*|WINDOW :w", "", query_text(name))
        cost = cost_of([str(BIN / "python"), str(HERE / "oxigraph_job.py"), query, str(seconds),
                        str(streams.file(count=count)), str(streams.rooms())], output)
        check("Oxigraph", read_results(output), our_answers(streams, workload, count))
        yield Result("Oxigraph", "JSON-LD", workload, count, cost)


def rsp_js(streams: Streams) -> Iterator[Result]:
    count, quads = streams.elements // 250, streams.folder / "quads.nq"
    output = streams.folder / "rsp.jsonl"
    cost_of([BINARY, "convert", str(streams.file(count=count))], quads)
    for workload, (name, seconds) in WORKLOADS.items():
        query = re.sub(r"ON <readings>.*", f"ON STREAM :s [RANGE {seconds * 1000} STEP 1000]",
                       query_text(name)).replace("WHERE { ", "WHERE {\n")
        with output.open("w") as out:
            done = subprocess.run(
                [BIN / "node", HERE / "rsp_job.js", query, quads, streams.rooms()], text=True,
                env={"NODE_PATH": str(MODULES)}, cwd=streams.folder, stdout=out,
                stderr=subprocess.PIPE)
        if done.returncode:
            raise SystemExit(done.stderr)
        check("RSP-JS", read_results(output), our_answers(streams, workload, count))
        yield Result("RSP-JS", "N-Quads", workload, count, Cost(*map(float, done.stderr.split())))


def print_ratios(results: list[Result]) -> None:
    """wesp on JSON-LD against whichever setting suits each peer best."""
    print()
    header("wesp's lead over the best of", *COLUMNS)
    ours = {result.workload: result for result in results[:len(WORKLOADS)]}
    for peer in dict.fromkeys(result.engine for result in results if result.engine != "wesp"):
        leads = [min(ours[workload].speeds[clock] / result.speeds[clock] for result in results
                     if (result.engine, result.workload) == (peer, workload))
                 for clock in (0, 1) for workload in WORKLOADS]
        row(peer, *(f"{lead:,.{int(lead < 100)}f}" for lead in leads))


def peers(streams: Streams) -> None:
    install()
    gc.disable()  # it would walk millions of answers again and again
    header("engine", "input", "elements", *COLUMNS)
    results: list[Result] = []
    for engine in (wesp, flink_sql, oxigraph, rsp_js):
        for result in engine(streams):
            results.append(result)
            if len(results) % len(WORKLOADS) == 0:
                row(result.engine, result.input, f"{result.count:,}",
                    *(rate(each.speeds[clock], 1) for clock in (0, 1)
                      for each in results[-len(WORKLOADS):]))
    gc.enable()
    print_ratios(results)
    PLOT.write_text(draw(results))


SUITES = {"peers": peers}
