"""The base for localizers that are web services: send a form, poll, and take the results."""

import html
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests

from fuseloc.connectors.external.runner import Down, Rejected, Runner
from fuseloc.data.download import http
from fuseloc.data.proteins import digest
from fuseloc.data.storage.cache import ResultCache

_SECONDS_BETWEEN_REQUESTS = 1.0
_REFRESH = re.compile(r"""<meta(?=[^<>]*refresh)[^<>]*url\s*=\s*['"]?([^'"\s<>]+)""", re.IGNORECASE)


def page_text(page: str) -> str:
    """What a page says, with a line for each row and a tab for each cell. It need not be well formed.

    >>> page_text("<TR><td>a&nbsp;b<td><A href=x>c</A><br>d").split("\\n")
    ['', '\\ta b\\tc', 'd']
    """
    page = re.sub(r"<(?:/?(?:br|p|pre|div|table|h\d)|tr)\b[^<>]*>", "\n", page, flags=re.IGNORECASE)
    page = re.sub(r"<t[dh]\b[^<>]*>", "\t", page, flags=re.IGNORECASE)
    return html.unescape(re.sub(r"</?[A-Za-z!][^<>]*>", "", page)).replace("\xa0", " ")


class Page(NamedTuple):
    address: str
    text: str

    def link(self, pattern: str) -> str | None:
        """The address of the first link that holds a match for `pattern`."""
        links = re.findall(r"""href\s*=\s*['"]?([^'"\s<>]+)""", self.text, re.IGNORECASE)
        return next((self._resolve(link) for link in links if re.search(pattern, self._resolve(link))), None)

    def refresh(self) -> str | None:
        """The address that the page sends a browser on to."""
        return self._resolve(found[1]) if (found := _REFRESH.search(self.text)) else None

    def _resolve(self, link: str) -> str:
        try:
            return urljoin(self.address, link.replace("&amp;", "&"))
        except ValueError:
            return ""


class Client:
    """Paced requests to one host. No page or redirect can lead it to another."""

    def __init__(self, address: str, timeout: float) -> None:
        self.host, self._timeout, self._last = urlsplit(address).hostname, timeout, -math.inf
        self._session = http.new_session()
        self._session.headers["Connection"] = "close"
        self._session.hooks["response"].append(self._check_redirect)

    def check_host(self, address: str) -> None:
        if urlsplit(address).hostname != self.host:
            raise Down(f"{self.host} points to {address}; if the service has moved there, give that address")

    def _check_redirect(self, response: requests.Response, **_: object) -> None:
        if response.is_redirect:
            self.check_host(urljoin(response.url, response.headers["Location"]))

    def request(self, address: str, form: Mapping[str, str] | None = None) -> Page:
        """A page by GET, or by POST if there is a form."""

        def attempt() -> Page:
            http.pause(max(0, self._last + _SECONDS_BETWEEN_REQUESTS - http.now()))
            self._last = http.now()
            timeout = (http.CONNECT_SECONDS, self._timeout)
            response = self._session.request("POST" if form else "GET", address, data=form, timeout=timeout)
            response.raise_for_status()
            return Page(response.url, response.text)

        self.check_host(address)
        try:
            return http.with_retries(attempt)
        except requests.RequestException as error:
            # These can come of one batch: a script that it crashes, or a job that has expired.
            of_this_batch = http.status_of(error) in ((413, 500) if form else (404, 410, 500))
            raise (Rejected if of_this_batch else Down)(f"{self.host} {http.describe(error)}") from error


@dataclass(frozen=True, kw_only=True)
class WebService(Runner):
    address: str
    form: Callable[[str, str], Mapping[str, str]]  # the fields to post, given FASTA and the kingdom
    pending: Callable[[Page], str | None] = Page.refresh  # where to look next, while a job is not done
    results: Callable[[Client, Page, str], str]  # the text of a result file, given the last page and the kingdom
    poll_seconds: float = 5
    timeout: float = 120  # for one reply
    deadline: float = 3600  # for one job

    def ask(self, client: Client, address: str, kingdom: str, jobs: ResultCache, fasta: str) -> str:
        """Sends a batch, unless `jobs` shows that a run which was killed had already sent it."""
        key = digest(fasta)

        def finish(page: Page) -> str:
            deadline = http.now() + self.deadline
            while following := self.pending(page):
                client.check_host(following)
                overdue = http.now() > deadline
                jobs.put({key: b"" if overdue else following.encode()})
                if overdue:
                    raise Down(f"a job at {client.host} had not ended after {self.deadline / 60:.0f} minutes")
                http.pause(self.poll_seconds)
                page = client.request(following)
            return self.results(client, page, kingdom)

        try:
            results = None
            if earlier := jobs.get([key]).get(key):
                with suppress(Rejected):
                    results = finish(client.request(earlier.decode()))
            results = results or finish(client.request(address, self.form(fasta, kingdom)))
        except Rejected:
            jobs.put({key: b""})
            raise
        jobs.put({key: b""})
        return results
