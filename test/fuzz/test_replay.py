"""Each fuzz target runs on a sample of its seeds."""

import subprocess

import pytest

from fuzz.seeds import TARGETS, write_seeds
from support.program import BINARY, PATIENCE

REPLAY = BINARY.parent / "test/fuzz/fuzz"


@pytest.mark.skipif(not REPLAY.exists(), reason="only a build with sanitizers has the targets")
@pytest.mark.parametrize("target", TARGETS)
def test_seeds(target, tmp_path):
    seeds = write_seeds(target, tmp_path)
    sample = seeds[::len(seeds) // 150 + 1]
    done = subprocess.run([REPLAY, f"--{target}", *sample], capture_output=True, timeout=PATIENCE)
    tried = done.stdout.decode().splitlines()
    assert done.returncode == 0, (tried[-2:], done.stderr[-4000:])
    assert len(tried) == len(sample) > 0
