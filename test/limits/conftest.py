import os
import resource
import subprocess

import pytest

from support.program import BINARY, PATIENCE

CPU_SECONDS, MEMORY_MIB = 20, 1500  # with room for the sanitizers


@pytest.fixture(scope="session")
def caps():
    """What `subprocess` needs to end a command that passes them."""
    is_sanitized = b"__asan_init" in BINARY.read_bytes()

    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        if not is_sanitized:  # which reserves terabytes, and has a cap of its own
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MIB << 20, MEMORY_MIB << 20))

    options = f"{os.environ['ASAN_OPTIONS']}:quarantine_size_mb=16:hard_rss_limit_mb={MEMORY_MIB}"
    return {"preexec_fn": apply, "env": {**os.environ, "ASAN_OPTIONS": options},
            "timeout": PATIENCE}


@pytest.fixture
def attempt(caps, write, tmp_path):
    def run_capped(command, files):
        for name, content in files.items():
            write(name, content)
        return subprocess.run([BINARY, *command.split()], cwd=tmp_path, capture_output=True,
                              stdin=subprocess.DEVNULL, **caps)
    return run_capped


@pytest.fixture
def check(attempt):
    """`make(size)` gives a command and its files. The usual size passes, and the other does not."""
    def check_limit(make, usual, excessive, message):
        done = attempt(*make(usual))
        assert done.returncode == 0, done.stderr[:1000]
        done = attempt(*make(excessive))
        assert done.returncode == 1, done.stderr[:1000]
        assert message in (done.stderr or done.stdout).decode()[:2000]
    return check_limit
