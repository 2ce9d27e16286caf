import pytest

from support.browser import Browser


@pytest.fixture(scope="session")
def chromium():
    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium, running):
    """Leaves its page before the nodes stop. What the test has not read of the console fails it."""
    chromium.resize(1280, 900)
    yield chromium
    chromium.run("try { sessionStorage.clear(); localStorage.clear(); } catch {}")
    errors = chromium.errors()
    chromium.driver.get("about:blank")
    chromium.errors()
    assert errors == []
