"""The form in a real browser. The jobs only copy their input."""

from contextlib import contextmanager

import requests
from playwright.sync_api import expect

from tests.browser import browser_fixture, downloaded, fits_a_phone, watched  # noqa: F401
from tests.loopback import Reply, at_first, serving


def send(page, text):
    page.fill("#pasted", text)
    page.click("#submit")


@contextmanager
def proxy_to(address):
    """A reverse proxy that serves the app under /tools/fuseloc/ and passes `Host` on."""

    def forward(request):
        if not request.path.startswith("/tools/fuseloc/"):
            return Reply(status=404)
        url, headers = address + request.path.removeprefix("/tools/fuseloc"), request.headers
        headers |= {"X-Forwarded-Prefix": "/tools/fuseloc"}
        reply = requests.request(request.method, url, headers=headers, data=request.body)
        passed = {
            name: reply.headers[name] for name in ("Content-Type", "Content-Disposition") if name in reply.headers
        }
        return Reply(reply.content, reply.status_code, passed)

    with serving(forward) as proxy:
        yield proxy


def test_behind_a_proxy_that_fails_for_a_while(browser, start, work):
    with proxy_to(start()) as proxy, watched(browser, f"{proxy.url}/tools/fuseloc/", expected_errors=2) as page:
        send(page, ">wait")
        expect(page.locator("#state")).to_have_text("Working…")
        failing, seen = at_first(Reply("<h1>Bad Gateway</h1>", 502), Reply("<h1>Not Found</h1>", 404)), []
        page.expose_function("seen", seen.append)
        page.evaluate("new MutationObserver(() => seen(job.innerText)).observe(trouble, {childList: true})")
        proxy.fault = failing
        work.gate.set()
        expect(page.locator("#state")).to_have_text("Done")
        assert any("status 502. Trying again" in text for text in seen)
        assert not any("Not done" in text for text in seen)
        expect(page.locator("#trouble")).to_be_hidden()
        assert downloaded(page, "#files >> text=copy.txt") == ">wait"
        status = requests.get(page.url.replace("#", "api/jobs/")).json()
        assert requests.get(proxy.url + status["files"]["copy.txt"]).text == ">wait"


def test_a_job_says_what_it_is_and_can_be_cancelled_and_a_refusal_stays(browser, start):
    with watched(browser, f"{start()}/", expected_errors=1) as page:
        page.select_option("#organism", "mouse")
        send(page, ">wait\n><b>second</b>")
        expect(page.locator("#about")).to_contain_text("2 proteins (wait, <b>second</b>) · mouse")
        expect(page.locator("#estimate")).to_have_text("It may take about 3 more minutes.")
        job = page.url.replace("#", "api/jobs/")

        send(page, "A title\n" + "MSKAVLIEDG" * 5)
        expect(page.locator("#error")).to_contain_text("line 1 has several words")
        for _ in range(2):  # the earlier job is still followed
            with page.expect_response(job):
                pass
        assert page.is_visible("#error") and page.is_visible("#cancel") and fits_a_phone(page)

        page.route(job, lambda route: route.continue_() if route.request.method == "DELETE" else None)
        page.click("#cancel")
        expect(page.locator("#state")).to_have_text("Cancelled")
        assert requests.get(job).status_code == 404
        send(page, ">fail")
        expect(page.locator("#trouble")).to_have_text("No id matched; give aliases with the field “Aliases of ids”.")
        expect(page.locator("#error")).to_be_hidden()


def test_choices_reach_the_job_and_can_be_taken_back(browser, start, work):
    with watched(browser, f"{start()}/") as page:
        page.set_input_files("#known", {"name": "mine.gaf", "mimeType": "text/plain", "buffer": b"x"})
        page.select_option("#organism", label="another species…")
        page.fill("#taxon", "4577")
        page.select_option("[name=locations]", "detailed")
        page.check("[name=blind]")
        send(page, ">mine")
        expect(page.locator("#about")).to_contain_text("mine.gaf")
        assert work.requests[0].items() >= {"organism": "4577", "locations": "detailed", "blind": True}.items()

        page.once("dialog", lambda question: question.dismiss())
        page.click("#example")
        assert page.input_value("#pasted") == ">mine"
        page.once("dialog", lambda question: question.accept())
        page.click("#example")
        page.get_by_label("Remove the file from Known locations").click()
        page.uncheck("[name=blind]")
        page.click("#submit")
        expect(page.locator("#about")).to_contain_text("6 proteins")
        assert work.requests[1].keys() == {"sequences", "organism", "locations"}
        assert work.requests[1]["organism"] == "human"


def test_an_expired_report_is_a_page_that_leads_back(browser, start):
    with watched(browser, f"{start()}/", expected_errors=2) as page:
        send(page, ">a")
        expect(page.locator("#state")).to_have_text("Done")
        address = page.url
        requests.delete(address.replace("#", "api/jobs/"))
        page.click("#report")
        expect(page.locator("main")).to_contain_text("it may have expired, as results are kept for 24 hours")
        page.click("text=Start a new job")
        expect(page.locator("#submit")).to_be_visible()
        page.goto(address)
        expect(page.locator("#trouble")).to_contain_text("it may have expired")
