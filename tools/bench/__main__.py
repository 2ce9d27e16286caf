import argparse
import tempfile
from pathlib import Path

from bench import (access, cores, extremes, files, interfaces, lifting, network, nodes, reasoning,
                   space)
from bench import cluster
from bench.messages import Streams
from bench.peers import compare

SUITES = {**files.SUITES, **cores.SUITES, **nodes.SUITES, **network.SUITES, **lifting.SUITES,
          **reasoning.SUITES, **space.SUITES, **access.SUITES, **interfaces.SUITES,
          **extremes.SUITES, **compare.SUITES, **cluster.SUITES}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/benchmark")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--elements", type=int, default=1_000_000, help="in each stream")
    options = parser.parse_args()
    for name in set(options.suites) - set(SUITES):
        parser.error(f"there is no suite '{name}'")
    with tempfile.TemporaryDirectory(prefix="wesp-bench-") as folder:
        for name in options.suites or SUITES:
            print(f"\n## {name}\n", flush=True)
            SUITES[name](Streams(Path(folder), options.elements))


main()
