"""Writing, trying and registering a query, in a browser."""

from datetime import datetime, timezone

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.expected_conditions import alert_is_present
from selenium.webdriver.support.wait import WebDriverWait

from support.elements import EX, reading
from support.program import wait_for

QUERY = (f"SELECT (SUM(?v) AS ?total)\nFROM NAMED WINDOW <w> ON <in> [RANGE PT10M STEP PT1S]\n"
         f"WHERE {{ WINDOW <w> {{ ?o <{EX}value> ?v }} }}")


def write_query(browser, text):
    browser.find(".CodeMirror").click()
    ActionChains(browser.driver, duration=0).key_down(Keys.CONTROL).send_keys("a") \
        .key_up(Keys.CONTROL).perform()
    browser.driver.execute_cdp_cmd("Input.insertText", {"text": text})


def test_a_query_is_written_tried_and_registered(browser, source):
    now = datetime.now(timezone.utc)
    source.post("/streams/in", reading(1, -3, 40, start=now))
    browser.open(source, "query")
    browser.expect("td", "value")
    write_query(browser, QUERY)
    wait_for(lambda: browser.texts("th, td") == ["total", "40"])
    assert {"SELECT", "WINDOW", "RANGE"} <= set(browser.texts(".cm-keyword"))
    source.post("/streams/in", reading(2, -2, 2, start=now))
    browser.expect("td", "42")

    # Tab leaves the editor, for the name and then the checkbox.
    ActionChains(browser.driver).send_keys(Keys.TAB, "sums", Keys.TAB, " ", Keys.ENTER).perform()
    browser.expect("h1", "sums")
    assert source.get("/queries/sums").text == QUERY
    source.post("/streams/in?until=now")
    browser.expect(".legend", "42")


def test_an_error_is_shown_in_its_place_until_it_is_mended(browser, source):
    browser.open(source, "query")
    write_query(browser, QUERY.replace("PT10M", "soon"))
    browser.expect(".CodeMirror .problem", "line 2")
    assert "".join(browser.texts(".mistake")) == "soon"
    write_query(browser, QUERY)
    browser.expect("th", "total")
    assert browser.texts(".problem, .mistake") == []
    assert ["status of 400" in each for each in browser.errors()] == [True]


def test_a_name_that_is_taken_needs_consent(browser, source):
    browser.open(source, "query")
    browser.find("[name=name]").send_keys("in", Keys.ENTER)
    question = WebDriverWait(browser.driver, 20, 0.05).until(alert_is_present())
    assert "'in' exists" in question.text
    question.dismiss()
    assert source.get("/queries").json() == []
