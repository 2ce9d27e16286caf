"""A store that is damaged, cut short or incomplete is reported, and never served as good."""

import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.elements import reading, stamp, total
from support.program import Node, wait_for, wesp

KEY = {"Idempotency-Key": "k"}
PATHS = ["/streams/in/elements", f"/streams/in/elements?from={stamp(15)}", "/streams/out/elements",
         "/graphs/g", "/queries/out", "/queries/out/observers"]


def answers(node):
    return [node.http.get(node.url + path) for path in PATHS]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A node's folder as a crash leaves it, and as a clean stop does; and what the node served."""
    root = tmp_path_factory.mktemp("original")
    with closing(Node(root / "stopped", "serve")) as node:
        node.put("/streams/in", '{"lateness": "0s"}')
        node.put("/graphs/g", "<a:s> <a:p> 12345 .")
        node.put("/queries/out", total())
        for n in range(3):
            node.post("/streams/in", reading(n, 10 * n + 1, n), headers=KEY if n == 1 else {})
        node.elements("out", 2)
        node.post("/queries/out", "http://127.0.0.1:1/never")
        node.restart()
        good = [reply.text.replace(node.url, "") for reply in answers(node)]
        node.kill()
        shutil.copytree(root / "stopped", root / "crashed")
        node.start()
    return root, good, node.url


@pytest.fixture
def store(original, tmp_path):
    def copy(state="stopped"):
        shutil.rmtree(tmp_path / "wesp-data", ignore_errors=True)
        return shutil.copytree(original[0] / state / "wesp-data", tmp_path / "wesp-data")
    return copy


@pytest.fixture
def start(tmp_path, running):
    def start_on_store():
        running.append(Node(tmp_path, "serve"))
        return running[-1]
    return start_on_store


def refusal(folder):
    return wesp("serve", "--listen", "127.0.0.1:0", "--data", folder, status=1).stderr


def flip(folder, table, column, where="1"):
    """Changes one bit of a column in the first such row."""
    with closing(sqlite3.connect(folder / "wesp.db")) as database, database:
        row, value = database.execute(f"SELECT rowid, {column} FROM {table} WHERE {where} "
                                      f"AND {column} NOT NULL").fetchone()
        if isinstance(value, int):
            value ^= 1 << 40
        else:
            data = value.encode() if isinstance(value, str) else value
            data = data[:-1] + bytes([data[-1] ^ 1])
            value = data.decode() if isinstance(value, str) else data
        database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row))


@pytest.mark.parametrize("table", ["logs", "cursors", "graphs", "counters"])
def test_any_column_of_definitions_positions_and_graphs(table, store):
    with closing(sqlite3.connect(store() / "wesp.db")) as database:
        columns = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
    for column in columns:
        flip(folder := store(), table, column)
        assert f"damaged, in its table of {table}" in refusal(folder), column


@pytest.mark.parametrize("column", ["text", "stamps", "position", "watermark", "latest"])
def test_a_batch_is_not_served_and_the_others_are(column, store, start):
    flip(store(), "batches", column, "log = 1 AND position = 1")
    node = start()
    assert "damaged at position 1 of 'in'" in node.get("/streams/in/elements?from=1",
                                                       status=503).text
    assert node.get("/streams/in/elements/2").ok
    assert node.post("/streams/in", reading(0, 1, 0) + reading(9, 25)).json()["accepted"] == 1
    assert ("repeats of what is there" in node.log()) == (column != "text")
    node.http.put(node.url + "/queries/again?from=start", total())
    wait_for(lambda: "damaged" in node.status("again").get("reason", ""))


def test_a_remembered_request(store, start):
    flip(store(), "requests", "reply")
    assert "damaged" in start().post("/streams/in", reading(1, 11, 1), headers=KEY, status=503).text


@pytest.mark.parametrize("state, name", [("stopped", "wesp.db"), ("crashed", "wesp.db-wal")])
def test_a_file_that_is_cut_short_or_gone(state, name, store):
    for share in (0.99, 0.5, 0.001, 0, None):
        file = store(state) / name
        whole = file.read_bytes()
        file.unlink()
        if share is not None:
            file.write_bytes(whole[:int(len(whole) * share)])
        assert "damaged" in refusal(file.parent), share


def test_what_is_left_can_be_used_once_the_loss_is_accepted(store, start):
    wal = store("crashed") / "wesp.db-wal"
    data = bytearray(wal.read_bytes())
    data[-100] ^= 1
    wal.write_bytes(data)
    assert "lost the last 1 of" in refusal(wal.parent) and wal.read_bytes() == data
    (wal.parent / "wesp.db-commits").unlink()
    assert len(start().elements("in")) == 3


def test_flipped_bits_anywhere_change_no_answer(original, store, start, running):
    _, good, old_url = original
    chance = random.Random(1)
    for _ in range(int(os.environ.get("WESP_ROUNDS", 20))):
        file = store() / "wesp.db"
        data = bytearray(file.read_bytes())
        at = chance.choice([at for at in range(4096, len(data)) if data[at]])  # past the schema
        data[at] ^= 1 << chance.randrange(8)
        file.write_bytes(data)
        try:
            node = start()
        except AssertionError as complaint:
            assert "damaged" in str(complaint), at
            continue
        for reply, expected in zip(answers(node), good):
            assert (reply.text.replace(node.url, "").replace(old_url, "") == expected
                    or reply.status_code == 503 and "damaged" in reply.text), at
        running.pop().close()
