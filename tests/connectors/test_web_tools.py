from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlsplit

import pandas as pd
import pytest

from fuseloc.connectors.external import run_tools
from fuseloc.connectors.external.choices import choose
from fuseloc.connectors.external.tool import all_tools
from fuseloc.data.download import http
from fuseloc.data.organisms import ORGANISMS
from fuseloc.data.proteins import Protein, Proteins
from tests.localizers import SERVICES, is_right, made_up_proteins
from tests.loopback import Clock, Reply, at_first, kill_when, serving

FEW = made_up_proteins(4)
only = lambda *names: pytest.mark.parametrize("web", names, indirect=True)  # noqa: E731


@pytest.fixture(params=list(SERVICES))
def web(request, monkeypatch, tmp_path):
    name, service, clock = request.param, SERVICES[request.param](), Clock()
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path))
    monkeypatch.setattr(http, "time", clock)
    with serving(service) as server:
        option = f"{name}={server.url}{service.path}"

        def run(proteins=FEW, also=()):
            found, failures = run_tools([option, *also], proteins, ORGANISMS["yeast"])
            return next(iter(found), None), failures.get(name)

        def tune(**settings):
            tool = all_tools()[name]
            monkeypatch.setitem(all_tools(), name, replace(tool, web=replace(tool.web, **settings)))

        yield SimpleNamespace(name=name, option=option, service=service, server=server, clock=clock, run=run, tune=tune)


def test_no_test_can_reach_a_real_service():
    services = [f"{name}-web" for name, tool in all_tools().items() if tool.web]
    assert {urlsplit(choose(name).where).hostname for name in services} == {"127.0.0.1"}


def test_batches_are_paced_announced_and_sent_once(web, caplog):
    size = all_tools()[web.name].web.batch_size
    distinct = made_up_proteins(size + 1)
    proteins = Proteins([*distinct, Protein("twin", distinct.sequences[0])])
    evidence, failure = web.run(proteins)
    assert is_right(evidence, proteins) and failure is None and evidence.seconds > 0
    assert [len(job) for job in web.service.jobs] == [size, 1]
    assert f"Sending {size + 1} sequences" in caplog.text and "127.0.0.1" in caplog.text
    asked = len(web.server.requests)
    assert web.clock.monotonic() >= asked - 1
    again, _ = web.run(Proteins(proteins.records[::-1]))
    assert len(web.server.requests) == asked and again.seconds == evidence.seconds
    pd.testing.assert_frame_equal(again.scores.sort_index(), evidence.scores.sort_index())


@only("wolfpsort")
@pytest.mark.parametrize("route", ["redirect", "inline"])
def test_each_route_to_wolf_psorts_result(web, route):
    web.service.route = route
    assert is_right(web.run()[0], FEW)


@only("cello")
def test_cellos_page_serves_when_its_table_has_gone(web):
    web.server.fault = lambda request: Reply(status=404) if request.method == "GET" else None
    assert is_right(web.run()[0], FEW)
    assert len(web.service.jobs) == 1


@pytest.mark.parametrize(
    "fault",
    [Reply(status=500), Reply("x" * 99, cut_at=9), Reply("x", cut_at=0, stall=True), Reply("An error occured: busy")],
    ids=["500", "cut", "stall", "error page"],
)
def test_a_passing_fault_is_overcome(web, fault):
    web.tune(timeout=0.5 if fault.stall else 60)
    web.server.fault = at_first(fault)
    evidence, failure = web.run()
    assert is_right(evidence, FEW) and failure is None


def test_retry_after_is_honoured_and_waits_grow(web):
    web.server.fault = at_first(Reply(status=429, headers={"Retry-After": "77"}), Reply(status=503), Reply(status=503))
    assert is_right(web.run()[0], FEW)
    assert [wait for wait in web.clock.waits if wait][:3] == [77, 4, 8]


@pytest.mark.parametrize(
    ("fault", "said", "most_requests"),
    [
        (Reply(status=403), "HTTP status 403", 1),
        (Reply(status=429, headers={"Retry-After": "86400"}), "HTTP status 429", 1),
        (Reply(status=503), "HTTP status 503", 5),
        (Reply(status=500), "HTTP status 500", 55),
        (Reply("<h1>Closed for maintenance</h1>"), "Closed for maintenance", 11),
    ],
)
def test_a_lasting_fault_is_reported_soon_and_is_not_cached(web, fault, said, most_requests):
    web.server.fault = lambda request: fault
    evidence, failure = web.run(made_up_proteins(300))
    assert evidence is None and "300 of 300" in failure and said in failure
    assert len(web.server.requests) <= most_requests
    web.server.fault = at_first()
    assert is_right(web.run(made_up_proteins(2))[0], made_up_proteins(2))


@only("wolfpsort", "yloc")
def test_a_job_that_never_ends_is_given_up_and_later_sent_again(web):
    web.tune(deadline=60)
    web.service.never_ends = True
    assert "had not ended after 1 minutes" in web.run()[1]
    web.service.never_ends = False
    assert is_right(web.run()[0], FEW)
    assert len(web.service.jobs) == 2


@pytest.mark.parametrize("trouble", ["left_out", "crashes_on"])
def test_one_sequence_does_not_sink_its_batch(web, trouble):
    getattr(web.service, trouble).add(FEW.sequences[0])
    evidence, failure = web.run()
    assert is_right(evidence, FEW.take([1, 2, 3])) and "1 of 4" in failure
    assert evidence.reason(FEW.ids[0]) in failure
    assert all(web.service.sent.count(sequence) == 1 for sequence in FEW.sequences[1:])
    getattr(web.service, trouble).clear()
    assert is_right(web.run()[0], FEW)


def test_what_a_tool_cannot_take_is_never_sent(web):
    odd = [Protein("odd", "MKO" * 20), Protein("empty", "")]
    evidence, failure = web.run(Proteins([*FEW, *odd]))
    assert is_right(evidence, FEW) and failure is None
    assert evidence.reasons == {"odd": "it cannot take the letter O", "empty": "no usable sequence"}
    assert sorted(web.service.sent) == sorted(FEW.sequences)


@only("wolfpsort")
def test_a_reply_that_breaks_off_within_a_score_gives_no_wrong_score(web):
    def cut(request):
        if request.path == "/results/0.html":
            page = web.service(request).body
            return Reply(page, cut_at=page.index("</BODY>") - 3, sized=False)

    web.server.fault = cut
    assert is_right(web.run()[0], FEW)
    assert [len(job) for job in web.service.jobs] == [4, 1]


@only("cello")
def test_sequences_are_not_redirected_to_another_host(web):
    elsewhere = f"http://localhost:{web.server.server_port}{web.service.path}"
    web.server.fault = at_first(Reply(status=307, headers={"Location": elsewhere}))
    assert elsewhere in web.run()[1]
    assert len(web.server.requests) == 1


@only("cello")
def test_the_others_finish_when_one_is_down(web):
    found, failures = run_tools(["yloc-web", web.option], FEW, ORGANISMS["yeast"])
    assert [evidence.predictor for evidence in found] == ["cello"]
    assert failures == {"yloc": "no answer for 4 of 4 proteins: 127.0.0.1 cannot be reached"}


def test_a_killed_run_resumes(web):
    count = all_tools()[web.name].web.batch_size + 2
    # CELLO's reply is its result, so the batch in flight cannot be asked after. The other two have jobs to poll.
    last_step = (1, "POST") if web.name == "cello" else (2, "GET")
    stall = Reply("x", cut_at=0, stall=True)
    web.server.fault = lambda request: stall if (len(web.service.jobs), request.method) == last_step else None
    kill_when(
        web.server.stalled.wait,
        "from fuseloc.connectors.external import run_tools\nfrom fuseloc.data.organisms import ORGANISMS\n"
        "from tests.localizers import made_up_proteins\n"
        f"run_tools([{web.option!r}], made_up_proteins({count}), ORGANISMS['yeast'])",
    )
    web.server.fault = at_first()
    proteins = made_up_proteins(count)
    assert is_right(web.run(proteins)[0], proteins)
    assert sorted(web.service.sent) == sorted(proteins.sequences)
