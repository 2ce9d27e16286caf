"""Users, tokens and row rules."""

import json
import random
import re
import signal

import pytest

from support.elements import EX, PREFIXES, numbers_in, reading, stamp, total, totals_in, windowed
from support.program import json_lines, wait_for, wesp
from support.routes import route_table

LINES = [reading(n, n, n, "secretsensor" if n % 2 else "a") for n in range(6)]


def as_user(name, **headers):
    return {"headers": {"Authorization": name and f"Bearer {name}-token", **headers}}


@pytest.mark.parametrize("user", ["north", None])
def test_no_route_shows_or_changes_what_it_should_not(user, guarded):
    guarded.post(f"/streams/in?until={stamp(10)}", "".join(LINES))
    guarded.post("/streams/secretstream", LINES[1])
    guarded.put("/queries/secretquery?from=start", PREFIXES + windowed(
        "?sensor", "RANGE PT9S STEP PT1S", on="<in>"))
    publisher = guarded.socket("/streams/in/publish?access_token=ops-token")
    publisher.send("secretsensor {")
    publisher.recv()
    before = [guarded.elements(name, 1) for name in ("in", "secretstream", "secretquery")]
    everything = PREFIXES + """SELECT * FROM NAMED WINDOW :w ON <in> [ELEMENTS 99]
        { { WINDOW :w { ?s ?p ?o } } UNION { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"""
    options = {"from": "start", "until": stamp(5), "order": "time", "query": everything}
    shown = ""
    for method, path, parameters in route_table():
        takes = options.keys() if parameters == "*" else options.keys() & parameters.split()
        for name in ["in", "secretstream", "secretquery", "depots", "secretstrea", "depot"]:
            url = path.replace("*", name, 1).replace("*", "1")
            for given in (takes, takes - {"order"}):
                reply = guarded.http.request(
                    method, guarded.url + url, params={key: options[key] for key in given},
                    data=None if method == "GET" else "{}", timeout=20, **as_user(user))
                assert method == "GET" or not reply.ok, (method, url)
                text = reply.text.replace(f"'{name}'", "") + str(reply.headers)
                assert not re.search(r"secret|depot|/[oe][135]\b", text), (method, url, text)
                shown += text
    assert (f"{EX}o2" in shown) == (user == "north")
    assert before == [guarded.elements(name) for name in ("in", "secretstream", "secretquery")]


def test_every_channel_applies_the_rule(guarded, monkeypatch):
    sockets = [guarded.socket(f"/streams/in/ws?access_token={user}-token")
               for user in ("north", "north", "ops")]
    guarded.post("/streams/in", "".join(LINES))
    assert [numbers_in(json.loads(socket.recv()) for _ in range(3)) for socket in sockets] == [
        [0, 2, 4], [0, 2, 4], [0, 1, 2]]
    guarded.restart()
    monkeypatch.setenv("WESP_TOKEN", "north-token")
    for channel in ("ws", "sse", "http"):
        assert numbers_in(json_lines(wesp("sub", guarded.url + "/streams/in", "--from", "start",
                                          "--count", 3, "--via", channel).stdout)) == [0, 2, 4]
    guarded.put("/graphs/depots", f"<{EX}secretsensor> <{EX}depot> <{EX}north> .")
    assert numbers_in(json_lines(guarded.get("/streams/in/elements", **as_user("north")).text)) == [
        1, 3, 5]


@pytest.mark.parametrize("seed", range(6))
def test_a_users_answers_are_those_of_a_stream_of_only_their_elements(seed, guarded):
    rng = random.Random(seed)
    lines = [reading(n, n // 2, rng.randrange(9), rng.choice("abc")) for n in range(120)]
    extent = rng.choice(["RANGE PT7S STEP PT2S", "ELEMENTS 5 STEP 2", "RANGE PT3S"])
    guarded.put("/streams/own", '{"lateness": "0s"}')
    guarded.put("/queries/theirs?from=start", total(extent), **as_user("north"))
    guarded.put("/queries/expected?from=start", total(extent, "<own>"))
    for at in range(0, 120, 30):
        until = f"?until={stamp(at // 2 + 14)}"
        guarded.post("/streams/in" + until, "".join(lines[at:at + 30]))
        guarded.post("/streams/own" + until, "".join(x for x in lines[at:at + 30] if '/a"' in x))
        if at == 30:
            guarded.restart()
    wait_for(lambda: len(guarded.elements("expected")) > 9 and totals_in(
        guarded.elements("theirs")) == totals_in(guarded.elements("expected")))
    guarded.get("/streams/theirs/elements", **as_user("north"))
    guarded.get("/streams/theirs/elements", status=403, **as_user("south"))


def test_the_papers_two_users_ask_one_query(start_node):
    node = start_node(
        "streams: {orders: {}}\nusers:\n  ops: {token: ops-token, admin: true}\n" + "".join(
            f"  {user}: {{token: {user}-token, "
            f"""read: {{orders: "?o <{EX}region> '{region}'"}}}}\n"""
            for user, region in [("a", "Beijing"), ("b", "Hangzhou")]))
    for region in ("Beijing", "Hangzhou", "Beijing"):
        node.post("/streams/orders", f"[] <{EX}region> '{region}' .", **as_user("ops"))
    query = PREFIXES + windowed("?r", "RANGE PT1H STEP PT1S", "[] :region ?r", on="<orders>")
    assert [
        node.get("/sparql", params={"query": query}, **as_user(user,
                                                               Accept="text/csv")).text.split()
        for user in "ab"] == [["r", "Beijing", "Beijing"], ["r", "Hangzhou"]]


def test_what_each_right_allows(guarded, write):
    wesp("pub", guarded.url + "/streams/in", write("s.jsonl", LINES[0]), "--token", "feeder-token")
    guarded.put("/graphs/open", "<a:a> <a:b> 1 .", **as_user("feeder"))
    assert "<a:b>" in guarded.get("/graphs/open", **as_user("north")).text
    guarded.get("/streams/notices", **as_user(None))
    assert guarded.get("/streams/in", status=401, **as_user(None)).headers["WWW-Authenticate"]
    guarded.get("/streams/notices", status=401, **as_user("unknown"))
    guarded.get("/streams/in", status=403, **as_user("feeder"))
    guarded.put("/queries/q", total(), status=403, **as_user("south"))
    guarded.put("/queries/q",
                total(on=f"<{guarded.url.replace('127.0.0.1', 'localhost')}/streams/in>"),
                status=403, **as_user("north"))
    guarded.put("/queries/q", total(), **as_user("north"))
    guarded.post("/queries/q", guarded.url, status=403, **as_user("north"))
    guarded.delete("/queries/q", **as_user("north"))
    statuses = [guarded.http.get(guarded.url, **as_user("feeder")).status_code for _ in range(200)]
    assert statuses[0] == 200 and 429 in statuses

    audit = (guarded.folder / "wesp-data/audit.log").read_text()
    done = [(e["user"], e["action"], e["path"]) for e in json_lines(audit) if "refused" not in e]
    assert done == [("feeder", "PUT", "/graphs/open"), ("north", "PUT", "/queries/q"),
                    ("north", "DELETE", "/queries/q")]
    assert "'south' may not query 'in'" in audit and "-token" not in audit + guarded.log()


def test_a_revoked_right_ends_connections_and_queries(guarded):
    guarded.put("/queries/q", total(), **as_user("north"))
    lost = [guarded.socket(f"/streams/in/{path}?access_token={user}-token")
            for path, user in [("ws", "north"), ("publish", "feeder")]]
    kept = guarded.socket("/streams/in/ws?access_token=south-token")
    config = guarded.folder / "wesp.yaml"
    config.write_text(config.read_text().replace("feeder-token",
                                                 "new").replace("all, in:", "all, x:"))
    guarded.process.send_signal(signal.SIGHUP)
    for socket in lost:
        assert socket.recv_data()[1] == b"\x03\xf0your rights have changed"
    assert guarded.status("q")["status"] == "stopped"
    guarded.post("/streams/in", reading(1, 1, 1, "b"))
    assert numbers_in([json.loads(kept.recv())]) == [1]


def test_a_node_presents_its_token_to_its_upstream_alone(guarded, start_node, web):
    guarded.post("/streams/in", "".join(LINES))
    copy = start_node(f"""{{tokens: {{"{guarded.url}": north-token}}, streams: {{
        copy: {{from: "{guarded.url}/streams/in"}}, other: {{from: "{web.url}/x"}}}}}}""")
    assert numbers_in(copy.elements("copy", 3)) == [0, 2, 4]
    assert "token" not in str(
        wait_for(lambda: web.requests)[0].headers) + copy.get("/").text + copy.log()


def test_only_what_anyone_may_read_goes_to_the_broker(start_node, broker):
    node = start_node(f"""{{mqtt: "{broker.url}", streams: {{a: {{}}, b: {{}}, c: {{mqtt: true}}}},
        users: {{anonymous: {{read: [a]}}, ops: {{token: ops-token, admin: true}}}}}}""")
    assert [
        "mqttTopic"
        in str(node.get(f"/streams/{name}", **as_user("ops")).json()["dcat:distribution"])
        for name in "abc"] == [True, False, True]


@pytest.mark.parametrize("users, message", [
    ("a: {token: hush}, b: {token: hush}", "same token"), ("a: {admin: true}", "has a 'token'"),
    ("a: {token: 'sha256:hush'}", "64 hexadecimal"), ("a: {token: hush, raed: all}", "'read'"),
    ("a: {token: hush, read: {s: '?o ex:p 1'}}", "in the row rule"),
])
def test_a_mistake_is_named_without_the_token(users, message, write):
    complaint = wesp("check", write("c.yaml", f"users: {{{users}}}"), status=1).stderr
    assert message in complaint and "hush" not in complaint


def test_a_count_window_counts_only_what_the_user_sees(guarded):
    for line in LINES:
        guarded.post("/streams/in", line)
    query = PREFIXES + windowed("?v", "ELEMENTS 3", rest="ORDER BY ?v", on="<in>")
    asked = guarded.get("/sparql", params={"query": query}, **as_user("north", Accept="text/csv"))
    assert asked.text.split() == ["v", "0", "2", "4"]


def test_a_graph_is_neither_a_way_round_a_rule_nor_a_name_to_take(start_node):
    node = start_node("""{streams: {maps: {replaces_graphs: true}}, users: {
        ops: {token: ops-token, admin: true},
        north: {token: north-token, read: {"*": all, maps: "?s ?p 'north'"}}}}""")
    node.post("/streams/maps", LINES[1], **as_user("ops"))
    node.get("/graphs/maps.e1", **as_user("ops"))
    node.get("/graphs/maps.e1", status=403, **as_user("north"))
    assert not node.get("/sparql?query=ASK{?s ?p ?o}", **as_user("north")).json()["boolean"]
    node.put("/queries/maps.e1", total(on="<maps>"), status=403, **as_user("north"))
