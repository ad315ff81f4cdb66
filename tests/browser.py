"""Real headless Chromium, in which a console error or a request to another host fails the test."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import PROGRAM, chromium

PHONE = {"width": 375, "height": 700}
expect.set_options(timeout=120_000)  # a busy machine is no failure


@pytest.fixture(scope="module", name="browser")
def browser_fixture():
    if not PROGRAM:
        pytest.skip("Chromium is not on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(name="opened")
def opened_fixture(browser):
    """Opens a folder's report, at a view such as `#proteins`."""
    return lambda folder, view="": watched(browser, (folder / "report.html").as_uri() + view)


@contextmanager
def watched(browser, address, expected_errors=0):
    """The page at `address`. It may load nothing but what starts with that address."""
    errors, requests = [], []
    page = browser.new_page()
    page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    try:
        page.goto(address)
        yield page
        assert page.evaluate("window.hacked") is None
    finally:
        page.close()
    assert len(errors) == expected_errors, errors
    assert [url for url in requests if not url.startswith((address.partition("#")[0], "data:", "blob:"))] == []


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_text(encoding="utf-8-sig")


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def go_to(page, view):
    """Changes the address, and waits until the page has followed."""
    page.evaluate(
        """view => new Promise((shown) => {
            addEventListener("hashchange", () => setTimeout(shown), { once: true });
            location.hash = view;
        })""",
        view,
    )


def scale_of(page, selector):
    """How much a figure has been shrunk."""
    size = "figure => figure.getBoundingClientRect().width / (figure.naturalWidth ?? figure.getAttribute('width'))"
    return page.locator(selector).first.evaluate(size)
