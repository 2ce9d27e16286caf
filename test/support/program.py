"""Running the real binary."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
import requests
import websocket

from faults.broker import free_port

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("WESP_BINARY", ROOT / "build/release/wesp")).resolve()
SHARED = Path(os.environ.get("WESP_TEST_DATA", ROOT.parent / "shared")).resolve()
PATIENCE = 60

# Sanitizers exit with 1 unless told otherwise, which would pass for "bad input".
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99:halt_on_error=1"


def shared(path):
    """A path in the outside test data; skips the test if it is absent."""
    if not (SHARED / path).exists():
        pytest.skip(f"{path} is not in WESP_TEST_DATA", allow_module_level=True)
    return SHARED / path


def wesp(*arguments, status=0, stdin="", cwd=None):
    """Runs a command to its end. `status` is the exit status it must have, or a tuple of them."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([BINARY, *map(str, arguments)], input=data, capture_output=True,
                          timeout=PATIENCE, cwd=cwd)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def wait_for(condition, seconds=20):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


class Background:
    """A command that runs beside the test, with its output in files."""

    def __init__(self, folder, *arguments, stdin=subprocess.DEVNULL):
        folder.mkdir(exist_ok=True)
        self.folder, self.arguments, self.stdin = folder, list(map(str, arguments)), stdin
        self.start()

    def start(self):
        with open(self.folder / "out", "w") as out, open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen([BINARY, *self.arguments], stdin=self.stdin,
                                            stdout=out, stderr=log, cwd=self.folder)

    def output(self):
        return (self.folder / "out").read_text()

    def log(self):
        return (self.folder / "log").read_text()

    def finish(self, status=0):
        """Waits for it to end by itself, and returns what it printed."""
        assert self.process.wait(PATIENCE) == status, self.log()
        return self.output()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        assert self.process.poll() != 99, self.log()
        self.kill()


class Node(Background):
    """A node on a free loopback port, which it keeps across restarts."""

    def __init__(self, folder, *arguments):
        self.http = requests.Session()
        self.http.trust_env = False
        super().__init__(folder, *arguments, "--listen", f"127.0.0.1:{free_port()}")

    def start(self):
        super().start()
        wait_for(lambda: "listening at" in self.log() or self.process.poll() is not None)
        found = re.search(r"listening at (\S+)/", self.log())
        assert found, self.log()
        self.url = found[1]

    def stop(self):
        """Stops it as an operator would. It must end cleanly, with nothing leaked."""
        self.process.send_signal(signal.SIGTERM)
        self.finish()

    def close(self):
        try:
            if self.process.poll() != -signal.SIGKILL:
                self.stop()
        finally:
            self.kill()
            self.http.close()

    def request(self, method, path, body=None, status=None, **options):
        """The reply must have `status`, or by default any 2xx."""
        data = body.encode() if isinstance(body, str) else body
        reply = self.http.request(method, self.url + path, data=data, timeout=PATIENCE, **options)
        assert reply.status_code == status if status else reply.ok, reply.text
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def put(self, path, body=None, **options):
        return self.request("PUT", path, body, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def socket(self, path, **options):
        return websocket.create_connection(self.url.replace("http", "ws") + path,
                                           **{"timeout": 20, **options})

    def elements(self, name, at_least=0):
        """All of a stream, once it has this many elements."""
        wait_for(lambda: self.get(f"/streams/{name}").json()["node:next"] >= at_least)
        return json_lines(self.get(f"/streams/{name}/elements?limit=1000000").text)

    def metric(self, name, stream):
        text = self.get("/metrics").text
        found = re.search(rf'^wesp_{name}{{stream="{stream}"}} (.*)', text, re.M)
        return found and float(found[1])

    def status(self, query):
        return self.get(f"/queries/{query}", headers={"Accept": "application/json"}).json()

    def reload(self, config=None, outcome="reloaded"):
        """Has it read its configuration again, or this one, and waits for the log to say so."""
        if config is not None:
            (self.folder / "wesp.yaml").write_text(config)
        before = self.log().count(outcome)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.log().count(outcome) > before)

    def restart(self):
        """As after a crash."""
        self.kill()
        self.start()
