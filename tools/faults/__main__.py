import argparse
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from faults import chain


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/fault-test")
    parser.add_argument("--rounds", type=int, default=500)
    seeds = range(parser.parse_args().rounds)
    folder = Path(tempfile.mkdtemp(prefix="wesp-faults-"))
    expected = chain.run(folder / "calm", None)
    with ProcessPoolExecutor(4) as pool:
        outputs = pool.map(chain.run, [folder / str(seed) for seed in seeds], seeds)
        for seed, output in enumerate(outputs):
            if output != expected:
                pool.shutdown(cancel_futures=True)
                raise SystemExit(f"seed {seed} gave other reports; see {folder / str(seed)}")
            shutil.rmtree(folder / str(seed))
    shutil.rmtree(folder)
    print(f"{len(seeds)} rounds gave the same {sum(map(len, expected))} reports as a calm run")


main()
