"""HTTP as a server would wish it: few connections, patience, and nothing asked for twice."""

import hashlib
import logging
import os
import re
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import AbstractContextManager, nullcontext, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

import httpx

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cache_folder import DOWNLOADS, subfolder

CONNECTIONS = 6
CONNECT_S = 4.0
SILENCE_S = 10.0
PAUSES_S = (0.5, 1.0, 2.0, 4.0)  # before each further try
LONGEST_WAIT_S = 60.0
MOST_BYTES = 64 << 20
MISSING_FOR_S = 600.0  # after which a server that had no such thing is asked again
_THREAD = "wgterrain request"
_MISSING = (204, 404, 410)
_NOTHING = b"-"  # the cache's record of such an answer

T = TypeVar("T")
Span = tuple[int, int]  # the first byte, and the one after the last

# httpx logs each address whole, key and all.
logging.getLogger("httpx").addFilter(lambda record: record.threadName != _THREAD)


class Damaged(Exception):
    """What came is not what was asked for. Another try may do better."""


class Answer(NamedTuple):
    body: bytes
    version: str  # of a file that is read in parts: its size, a space and its ETag


def host_of(address: str) -> str:
    """All of an address that may be shown: a key can be in any other part."""
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("an address must start with http:// or https://, and then name a server")
    return url.netloc.decode()


@cache
def _trust(*_: str | None) -> ssl.SSLContext:
    """Reading the certificates takes longer than opening a cached place."""
    return httpx.create_ssl_context()


class Client:
    """For any number of threads. A failure is a ConnectionError that names the host alone."""

    def __init__(self) -> None:
        try:
            self._http = httpx.Client(
                headers={"User-Agent": f"wgterrain/{version('wgterrain')} (terrain renderer)"},
                timeout=httpx.Timeout(SILENCE_S, connect=CONNECT_S),
                limits=httpx.Limits(max_connections=CONNECTIONS),
                follow_redirects=True,
                verify=_trust(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
            )
        except (ImportError, ValueError, httpx.InvalidURL):
            raise InputError(
                "the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used; "
                "write it as http://host:port, or for SOCKS run pip install socksio"
            ) from None
        self._folder = subfolder(DOWNLOADS)
        self._slots = threading.Semaphore(CONNECTIONS)
        self._not_before: dict[str, float] = {}
        self._heard: set[str] = set()
        self._silent: dict[str, str] = {}  # the hosts that never answered, and how they failed
        self.stopped = threading.Event()

    def close(self) -> None:
        self.stopped.set()
        self._http.close()

    def checked(self, name: str, decode: "Callable[[Attempt], T]") -> T:
        """What `decode` makes of the answers that it asks for. They are cached only if it succeeds."""
        for pause in *PAUSES_S[:2], None:
            attempt = Attempt(self)
            try:
                result = decode(attempt)
            except Damaged as damage:
                for path in attempt.answers:
                    path.unlink(missing_ok=True)
                if pause is None:
                    raise ConnectionError(f"{name}: {damage}; check the source, or try again later") from None
                self._sleep(pause)
            else:
                break
        for path in attempt.new:
            answer = attempt.answers[path]
            with replacing(path) as temporary:
                temporary.write_bytes(answer.version.encode() + b"\n" + answer.body if answer else _NOTHING)
        return result

    def path_of(self, address: str, span: Span | None, edition: str = "") -> Path:
        return self._folder / hashlib.sha256(f"{address} {span} {edition}".encode()).hexdigest()[:32]

    def download(
        self, address: str, span: Span | None, turn: Callable[[], AbstractContextManager[object]]
    ) -> Answer | None:
        """None if the server has no such thing. Each request is made within `turn()`."""
        host, silences = host_of(address), 0
        if host in self._silent:
            raise ConnectionError(self._silent[host])
        for pause in *PAUSES_S, None:
            try:
                with self._slots, turn():
                    while (left := self._not_before.get(host, 0) - time.monotonic()) > 0:
                        self._sleep(left)
                    response, body = self._request(address, span)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                silences += isinstance(error, httpx.TimeoutException)
                unreached = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
                problem = _problem(error, unreached)
                if (silences or unreached) and host not in self._heard:
                    self._silent[host] = f"{host}: {problem}"
                if silences > 1 or host in self._silent:
                    pause = None
            else:
                self._heard.add(host)
                status = response.status_code
                if status in _MISSING:
                    return None
                if response.is_success:
                    return _answer(response, body, span)
                if status == 416:
                    raise Damaged("the file is cut short")
                problem = f"answers {status} {httpx.codes.get_reason_phrase(status)}"
                if status not in (408, 429) and status < 500:
                    raise ConnectionError(f"{host}: {problem}; check the address, and its key if it has one")
                asked = _retry_after(response)
                if asked > LONGEST_WAIT_S:
                    raise ConnectionError(f"{host}: {problem}; try again in {asked / 60:.0f} minutes")
                resume = time.monotonic() + max(asked, pause or 0)  # for every thread
                self._not_before[host] = max(resume, self._not_before.get(host, 0))
                problem += "; try again later"
            if pause is None:
                break
            self._sleep(pause)
        raise ConnectionError(f"{host}: {problem}")

    def _sleep(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise CancelledError

    def _request(self, address: str, span: Span | None) -> tuple[httpx.Response, bytes]:
        """On a thread that can be abandoned, since neither a name lookup nor a read can be interrupted."""
        headers = {"Range": f"bytes={span[0]}-{span[1] - 1}", "Accept-Encoding": "identity"} if span else {}
        done: Future[tuple[httpx.Response, bytes]] = Future()
        body = bytearray()

        def run() -> None:
            try:
                with self._http.stream("GET", address, headers=headers) as response:
                    is_long = int(response.headers.get("Content-Length", 0)) > MOST_BYTES
                    for part in () if is_long else response.iter_bytes():
                        body.extend(part)
                        if is_long := len(body) > MOST_BYTES:
                            break
                if is_long:
                    cause = "does not serve parts of files" if span else f"sends over {MOST_BYTES >> 20} MB"
                    raise ConnectionError(f"{host_of(address)}: {cause}; download the file, and name that")
                done.set_result((response, bytes(body)))
            except Exception as error:
                done.set_exception(error)

        self._sleep(0)
        threading.Thread(target=run, name=_THREAD, daemon=True).start()
        start = time.monotonic()
        while not wait([done], 0.1).done:
            self._sleep(0)
            if time.monotonic() - start > CONNECT_S + SILENCE_S + len(body) / 1000:  # under 1 kB a second
                raise httpx.ReadTimeout("")
        return done.result()


class Attempt:
    """The answers that go into one tile, from the cache where it has them."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.answers: dict[Path, Answer | None] = {}
        self.new: list[Path] = []

    def get(
        self,
        address: str,
        span: Span | None = None,
        edition: str = "",
        turn: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> Answer | None:
        path = self._client.path_of(address, span, edition)
        if path in self.answers:
            return self.answers[path]
        stored, age_s = None, 0.0
        with suppress(FileNotFoundError):
            stored, age_s = path.read_bytes(), time.time() - path.stat().st_mtime
        if stored is None or (stored == _NOTHING and age_s > MISSING_FOR_S):
            try:
                self.answers[path] = self._client.download(address, span, turn)
                self.new.append(path)
            except ConnectionError:
                if stored is None:
                    raise
        elif stored != _NOTHING:
            with suppress(OSError):
                os.utime(path)  # the least recently used go first
            head, _, body = stored.partition(b"\n")
            self.answers[path] = Answer(body, head.decode(errors="replace"))
        return self.answers.setdefault(path, None)


def _answer(response: httpx.Response, body: bytes, span: Span | None) -> Answer:
    if re.match(rb"(?i)\s*<(!doctype|html|head|body|\?xml)", body[:200]):
        raise Damaged("a web page came in place of the data")
    size = len(body)  # a server that ignores ranges sends it all
    if span and (span[0] or response.status_code == 206):
        found = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        if not found or int(found[1]) != span[0] or len(body) != min(span[1], int(found[2])) - span[0]:
            raise Damaged("other bytes came than were asked for")
        size = int(found[2])
    return Answer(body, f"{size} {response.headers.get('ETag', '')}" if span else "")


def _problem(error: Exception, unreached: bool) -> str:
    """In our own words, since the library's may quote the address."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate is not trusted; name your network's own in SSL_CERT_FILE"
    if unreached:
        return "cannot be reached, and the cache does not have this; check the network, and any proxy"
    if isinstance(error, httpx.TimeoutException):
        return "does not answer; check the network, or try again later"
    return f"its answer is cut short or unusable ({type(error).__name__}); try again later"


def _retry_after(response: httpx.Response) -> float:
    text = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", text):
        return float(text)
    date = parsedate_tz(text)
    return mktime_tz(date) - time.time() if date else 0.0
