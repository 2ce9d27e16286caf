from pathlib import Path

import pytest

from faults.broker import Broker
from support.elements import EX, PREFIXES
from support.program import Background, Node, wesp
from support.web import Web


@pytest.fixture
def running():
    """What a test has started, which is ended after it, latest first."""
    started = []
    yield started
    try:
        for process in reversed(started):
            process.close()
    finally:
        for process in started:
            process.kill()


@pytest.fixture
def start_node(tmp_path, running):
    """Starts `wesp serve`, with a configuration and the files that it names if they are given."""
    def start(config=None, files=None):
        folder = tmp_path / f"node{len(running)}"
        folder.mkdir()
        for name, text in {"wesp.yaml": config or "", **(files or {})}.items():
            (folder / name).write_text(text)
        running.append(Node(folder, "serve", *(["wesp.yaml"] if config else [])))
        return running[-1]
    return start


@pytest.fixture
def node(start_node):
    return start_node()


@pytest.fixture
def background(tmp_path, running):
    """Starts any other command."""
    def start(*arguments, **options):
        running.append(Background(tmp_path / f"command{len(running)}", *arguments, **options))
        return running[-1]
    return start


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's folder, and returns its path."""
    def write_file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name
    return write_file


@pytest.fixture
def run(write):
    """Runs a query, in which `:` is example.org, over one stream `:s`. Returns what was done."""
    def run_query(text, lines="", *options, status=0):
        stream = ["--stream", f"{EX}s={write('s.jsonl', ''.join(lines))}"] if lines else []
        return wesp("query", write("query.rq", PREFIXES + text), *stream, *options, status=status)
    return run_query


@pytest.fixture
def web():
    server = Web()
    yield server
    server.close()


@pytest.fixture
def source(node):
    """A node with a stream `in`, whose watermark is its latest timestamp."""
    node.put("/streams/in", '{"lateness": "0s"}')
    return node


@pytest.fixture
def start_broker(tmp_path, running):
    def start(settings=""):
        running.append(Broker(tmp_path / f"broker{len(running)}", settings))
        return running[-1]
    return start


@pytest.fixture
def broker(start_broker):
    return start_broker()


@pytest.fixture
def start_with_clock(start_node, monkeypatch, write):
    """Gives a node, and a function that sets its clock some seconds ahead of ours."""
    def shift(seconds):
        write("offset.new", f"{seconds:+}").replace(offset)

    def start(config, files=None, steady_too=False):
        with monkeypatch.context() as patch:
            patch.setenv("LD_PRELOAD", str(library))
            patch.setenv("FAKETIME_TIMESTAMP_FILE", str(offset))
            patch.setenv("FAKETIME_NO_CACHE", "1")
            patch.setenv("FAKETIME_DONT_FAKE_MONOTONIC", "0" if steady_too else "1")
            patch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0:allocator_release_to_os_"
                         "interval_ms=-1", prepend=":")
            return start_node(config, files), shift

    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    offset = write("offset", "+0")
    return start
