"""The README's examples, run as they stand but for their ports and folders."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest

from faults.broker import free_port
from support.program import BINARY, ROOT


@pytest.fixture
def run_section(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "wesp").write_text(f'#!/bin/sh\n[ "$1" = serve ] && set -- "$@" --listen '
                                   f'127.0.0.1:{(port := free_port())}\nexec {BINARY} "$@"\n')
    (tmp_path / "wesp").chmod(0o755)

    def run(title, broker_port=1883):
        def local(text):
            return (text.replace("9377", str(port)).replace("1883", str(broker_port))
                    .replace("/tmp/", f"{tmp_path}/"))

        for config in tmp_path.glob("examples/*/*.yaml"):
            config.write_text(local(config.read_text()))
        script = re.search(f"## {title}\n.*?```sh\n(.*?)```", (ROOT / "README.md").read_text(),
                           re.S)
        with (tmp_path / "out").open("w") as out:
            shell = subprocess.Popen(["sh", "-ec", local(script[1])], cwd=tmp_path, stdout=out,
                                     env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"},
                                     start_new_session=True)
        try:
            assert shell.wait(60) == 0
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
        return json.loads((tmp_path / "out").read_text().splitlines()[-1])["@graph"][0]
    return run


def test_a_first_pipeline(run_section):
    row = run_section("A first pipeline")
    assert [value["@value"] for key, value in row.items() if key.endswith("#mean")] == ["21.5"]


def test_from_a_sensor(run_section, broker):
    observation = run_section("From a sensor", broker.port)
    assert observation["http://www.w3.org/ns/sosa/hasSimpleResult"]["@value"] == "21.5"
