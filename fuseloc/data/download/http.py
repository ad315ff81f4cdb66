"""How fuseloc talks to servers: with time-outs, and retries after transient errors only."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from fuseloc import __version__

Result = TypeVar("Result")
ATTEMPTS = 5
CONNECT_SECONDS = 20.0
LONGEST_WAIT = 900  # seconds; a longer Retry-After counts as a failure
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


def pause(seconds: float) -> None:
    """Every wait for a server goes through here."""
    time.sleep(seconds)


def now() -> float:
    return time.monotonic()


def new_session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"fuseloc/{__version__}"
    return session


def status_of(error: BaseException | None) -> int | None:
    return error.response.status_code if isinstance(error, requests.HTTPError) else None


def _wait_asked(error: BaseException | None) -> float:
    if isinstance(error, requests.HTTPError):
        with suppress(InvalidHeader):
            return Retry().parse_retry_after(error.response.headers.get("Retry-After", "0"))
    return 0


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return status_of(error) in _TRANSIENT_STATUSES and _wait_asked(error) <= LONGEST_WAIT
    broken = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)
    return isinstance(error, broken) and not isinstance(error, requests.exceptions.SSLError)


def _backoff(state: RetryCallState) -> float:
    return max(2**state.attempt_number, _wait_asked(state.outcome.exception() if state.outcome else None))


def with_retries(attempt: Callable[[], Result]) -> Result:
    """What `attempt` returns, with retries after a transient error."""
    retry, stop = retry_if_exception(_is_transient), stop_after_attempt(ATTEMPTS)
    return Retrying(retry=retry, stop=stop, wait=_backoff, sleep=pause, reraise=True)(attempt)


def describe(error: requests.RequestException) -> str:
    """The error in a few words, to follow the server's name."""
    if status := status_of(error):
        return f"answered with HTTP status {status}"
    if isinstance(error, requests.exceptions.SSLError):
        return "has a certificate that cannot be verified"
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return "did not answer in time"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "broke off its reply"
    return "cannot be reached" if isinstance(error, requests.ConnectionError) else f"failed: {error}"
