"""The pipeline and the page of a stream, in a browser."""

import json
import time

from selenium.webdriver import ActionChains, Keys

from support.elements import CONTEXT, EX, reading, total
from support.program import wait_for

MARKUP = '<img src=x onerror="window.ran=1"><b id=injected>bold</b>'
WKT = "http://www.opengis.net/ont/geosparql#wktLiteral"


def test_history_then_live_and_nothing_lost_or_doubled_by_a_restart(browser, source):
    source.post("/streams/in", reading(1, 1, 11) + reading(2, 2, 22, "b"))
    browser.open(source, "stream/in")
    browser.expect(".status", "live")
    source.post("/streams/in", reading(3, 3, 33))
    browser.expect(".legend", "a 33b 22")
    assert browser.errors() == []

    source.kill()
    browser.expect(".status", "reconnecting")
    source.start()
    source.post("/streams/in", reading(4, 4, 44))
    browser.expect(".legend", "a 44")
    assert browser.texts("td.number") == ["44", "33", "22", "11"]

    source.delete("/streams/in")
    source.put("/streams/in")
    source.post("/streams/in", reading(5, 5, 55))
    wait_for(lambda: browser.texts("td.number") == ["55"])
    assert all("Failed to load" in each or "WebSocket" in each for each in browser.errors())


def test_a_line_that_has_ended_makes_room_for_a_new_one(browser, source):
    source.post("/streams/in", "".join(reading(n, n // 13, 1, f"s{n % 13}") for n in range(26)))
    browser.open(source, "stream/in")
    browser.expect(".legend", "s11 1no more than 12")
    source.post("/streams/in", reading(99, 300, 7, "newcomer"))
    browser.expect(".legend", "newcomer 7s1 1")


def test_markup_stays_text(browser, start_node):
    layer = {"stream": "in", "label": "note", "colour": "note"}
    panels = [{"kind": "map", "title": MARKUP, "layers": [layer]},
              {"kind": "series", "stream": "in", "value": "value", "by": "note"},
              {"kind": "matrix", "stream": "in", "from": "note", "to": "note"}]
    node = start_node("boards: b.json", {"b.json": json.dumps({"b": {"panels": panels}})})
    node.put("/streams/in", json.dumps({"title": MARKUP}))
    place = {"@value": "POINT(4 52)", "@type": WKT}
    node.post("/streams/in", json.dumps({"@context": CONTEXT, "@id": EX + "a", "note": MARKUP,
                                         "value": 1, "at": place}))
    socket = node.socket("/streams/in/ws")
    socket.send(MARKUP)
    wait_for(lambda: node.get("/streams/in/rejects").text)
    socket.close()

    def stays_text(*selectors):
        for selector in selectors:
            browser.expect(selector, MARKUP)
        assert browser.texts("#injected, main img") == [] and not browser.run("return window.ran")

    browser.open(node)
    stays_text(".box", "h3", ".leaflet-tooltip", ".plot + .legend", ".map + .legend", ".matrix th")
    ActionChains(browser.driver).click(browser.find(".map")).perform()
    stays_text(".leaflet-popup")
    for page, selector in [("stream/in", "td"), ("stream/in/descriptor", ".heading"),
                           ("stream/in/rejects", "pre"), ("query/on/in", "td")]:
        browser.open(node, page)
        stays_text(selector)


def test_the_pipeline_spans_nodes_and_shows_trouble(browser, start_node):
    far, near = start_node('origins: "*"'), start_node()
    far.put("/streams/in", '{"lateness": "0s", "title": "Far away"}')
    far.post("/streams/in", reading(1, 1, 17))
    near.put("/queries/sums", total(on=f"<{far.url}/streams/in>"))
    browser.open(near)
    browser.expect(".graph ul:first-of-type .box", "Far away")
    browser.expect(".graph ul:last-of-type .box", "lag 0")
    assert len(browser.texts(".edges path")) == 1
    near.post("/queries/sums?action=pause")
    browser.expect(".box[data-state=warn]", "paused")
    browser.expect(".box[data-state=good]", "Far away")
    far.post("/streams/in", "{", status=400)
    browser.expect(".box[data-state=warn]", "1 refused")

    browser.find("[name=stream]").send_keys(f"{far.url}/streams/in", Keys.ENTER)
    browser.expect(".legend", "a 17")
    far.post("/streams/in", reading(2, 2, 18))
    browser.expect(".legend", "a 18")


# `web` comes first so that it closes last: the page reconnects to it until the browser leaves.
def test_another_kind_of_server_is_read_over_sse_and_resumed(web, browser, node):
    def answer(request, media_type, text):
        request.send_response(200)
        request.send_header("Access-Control-Allow-Origin", "*")
        request.send_header("Content-Type", media_type)
        request.end_headers()
        request.wfile.write(text.encode())

    def events(request):
        number = int(request.headers.get("Last-Event-ID", 0)) + 1
        event = f"id: {number}\ndata: {reading(number, number, number)}\n" * (number < 3)
        answer(request, "text/event-stream", f"retry: 100\n\n{event}")

    channel = {"wesp:protocol": "sse", "dcat:accessURL": f"{web.url}/events"}
    web.routes = {"/events": events, "/air": lambda request: answer(
        request, "application/ld+json", json.dumps({"dcat:distribution": channel}))}
    browser.open(node, "stream/" + f"{web.url}/air".replace("/", "%2F"))
    browser.expect(".legend", "a 2")
    assert browser.texts("td.number") == ["2", "1"]


def test_lineage_is_shown_as_the_node_gives_it(browser, source):
    source.put("/queries/sums", total())
    given = source.http.get(f"{source.url}/streams/sums/lineage", headers={"Accept": "text/plain"})
    browser.open(source, "stream/sums/lineage")
    browser.expect("main", given.text if given.ok else "gives no lineage")
    assert len(browser.errors()) == (not given.ok)


def test_a_token_goes_only_to_its_own_node(browser, source, start_node):
    far = start_node('origins: "*"')
    far.put("/streams/in")
    browser.open(source, "stream/in/descriptor")
    browser.expect("dd", source.url)
    # This stands in for access control: it refuses a request without the token, and takes it out.
    browser.run("""
        const [realFetch, RealSocket] = [fetch, WebSocket];
        window.sent = [];
        window.fetch = (url, {headers: {Authorization, ...headers}, ...options}) => {
          sent.push([url.origin, Authorization ?? null]);
          return Authorization || url.origin !== location.origin
            ? realFetch(url, {headers, ...options})
            : new Response('{"detail": "a token is needed"}', {status: 401});
        };
        window.WebSocket = class extends RealSocket {
          constructor(url, protocols) {
            const target = new URL(url);
            sent.push([target.origin, target.searchParams.get('access_token')]);
            target.searchParams.delete('access_token');
            super(target, protocols);
          }
        };""")
    browser.open(source, "stream/in")
    browser.expect(".problem", "a token is needed")
    browser.find(".problem button").click()
    browser.driver.switch_to.active_element.send_keys("s3cret", Keys.ENTER)
    browser.expect(".status", "live")
    browser.find(".brand").click()
    browser.find("[name=stream]").send_keys(f"{far.url}/streams/in", Keys.ENTER)
    browser.expect(".heading", far.url.removeprefix("http://"))
    browser.expect(".status", "live")
    assert set(map(tuple, browser.run("return sent"))) == {
        (source.url, None), (source.url, "Bearer s3cret"),
        (source.url.replace("http", "ws"), "s3cret"),
        (far.url, None), (far.url.replace("http", "ws"), None)}
    browser.find("#account").click()
    assert "s3cret" not in browser.run("return JSON.stringify(sessionStorage)")


def test_a_link_cannot_run_a_query(browser, node):
    browser.open(node, "stream/" + f"{node.url}/sparql?query=ASK{{}}".replace("/", "%2F"))
    browser.expect(".problem", "is a query, not a stream")


def test_a_flood_is_sampled_and_ends_on_its_last_element(browser, node):
    """Offers 50,000 elements a second, of which a build with sanitizers may take fewer."""
    node.put("/streams/in", '{"dedup": 0}')
    browser.open(node, "stream/in")
    browser.expect(".status", "live")
    browser.run("""
        window.gaps = [];
        let last = performance.now();
        requestAnimationFrame(function frame() {
          gaps.push(-last + (last = performance.now()));
          requestAnimationFrame(frame);
        });""")
    batch = "".join(json.dumps({"@id": f"{EX}s{n % 10}", EX + "value": n % 97}) + "\n"
                    for n in range(5000))
    start, sent = time.monotonic(), 0
    while (elapsed := time.monotonic() - start) < 4:
        time.sleep(max(0, sent / 50000 - elapsed))
        sent += node.post("/streams/in", batch).json()["accepted"]
    gaps = sorted(browser.run("return gaps"))
    browser.expect(".status", "sampled")
    node.post("/streams/in", json.dumps({"@id": f"{EX}s0", EX + "value": 777}))
    browser.expect(".legend", "s0 777")
    print(f"{sent / elapsed:.0f} elements/s, {len(gaps) / elapsed:.0f} frames/s; between frames, "
          f"median {gaps[len(gaps) // 2]:.0f} ms and at most {gaps[-1]:.0f} ms")
    assert gaps[len(gaps) // 2] < 100 and gaps[-1] < 2000


def test_a_token_that_the_node_does_not_know_is_dropped(browser, start_node):
    browser.open(start_node("users: {anonymous: {read: all}}\nstreams: {in: }"))
    browser.expect(".box", "in")
    browser.find("#account").click()
    browser.driver.switch_to.active_element.send_keys("wrong", Keys.ENTER)
    browser.expect(".problem", "does not know that token")
    browser.expect("#account", "Sign in")
    browser.driver.refresh()
    browser.expect(".box", "in")
    assert all("401" in error for error in browser.errors())
