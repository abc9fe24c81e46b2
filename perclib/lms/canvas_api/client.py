"""Requests to one Canvas. The token goes to that origin alone, and into no message."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from http.cookiejar import DefaultCookiePolicy
from pathlib import Path
from time import sleep
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests

from perclib.errors import CourseError

Json = dict[str, Any]
Result = TypeVar("Result")

TOKEN_VARIABLE = "CANVAS_TOKEN"
AT_ONCE = 4  # requests; Canvas charges more for those that run side by side
TIMEOUT = 60  # seconds of silence
TRIES, THROTTLED_TRIES = 3, 10
LONGEST_WAIT = 60
HOW_TO_GET_ONE = f"In Canvas choose Account, Settings, New Access Token, and set {TOKEN_VARIABLE}."


class RequestFailed(CourseError):
    """One request has failed, and others may not."""


class Unavailable(RequestFailed):
    """No answer, or a server's error. What was asked for may or may not have happened."""


class NotFound(RequestFailed):
    pass


class Api(requests.Session):
    def __init__(self, origin: str) -> None:
        super().__init__()
        self._origin = origin
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            state = "has spaces or odd characters" if self._token else "is not set"
            raise CourseError(f"{TOKEN_VARIABLE} {state}. {HOW_TO_GET_ONE}")
        # A session that keeps no cookies can be shared between threads.
        self.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Adds the token if the request is for Canvas. Each step of a redirect comes here too."""
        url = request.url or ""
        if urlsplit(url).scheme not in ("https", urlsplit(self._origin).scheme):
            raise RequestFailed("Canvas names an address that is not https")
        request.headers.pop("Authorization", None)
        if self._is_canvas(url):
            request.headers["Authorization"] = f"Bearer {self._token}"
        return super().send(request, **options)

    def call(self, method: str, path: str, fields: Json | None = None) -> Json:
        return _json(self._call(method, f"{self._origin}/api/v1/{path}", fields), dict)

    def each(self, path: str, fields: Json) -> Iterator[Json]:
        """The items of every page of a list."""
        url = f"{self._origin}/api/v1/{path}"
        seen: set[str] = set()
        while url:
            if url in seen:
                raise CourseError("Canvas's pages of a list run in a circle.")
            response = self._call("GET", url, None if seen else fields | {"per_page": 100})
            yield from _json(response, list)
            seen.add(url)
            link = response.links.get("next")
            url = urljoin(url, link["url"]) if link else ""

    def download(self, url: str, path: Path, limit: int) -> None:
        with retried(partial(self._answer, "GET", url, stream=True)) as response:
            try:
                with path.open("wb") as file:
                    for piece in response.iter_content(2**20):
                        if file.tell() > limit:
                            raise RequestFailed("the file is larger than Canvas said")
                        file.write(piece)
            except requests.RequestException:
                raise Unavailable("the download broke off") from None

    def upload(self, path: str, page: Path) -> int:
        """Puts a web page in the store that Canvas names, and returns the new file's id."""
        name, content, kind = page.name, page.read_bytes(), "text/html"
        ticket = self.call("POST", path, {"name": name, "size": len(content), "content_type": kind})
        form = {"data": ticket["upload_params"], "files": {"file": (name, content, kind)}}
        response = retried(partial(self._answer, "POST", ticket["upload_url"], **form))
        if response.status_code == 201 and "Location" in response.headers and not response.text:
            response = self._call("GET", urljoin(response.url, response.headers["Location"]))
        return int(_json(response, dict)["id"])

    def _call(self, method: str, url: str, fields: Json | None = None) -> requests.Response:
        """A request to the API itself. A failed PUT may have acted, so it is not tried again."""
        if self._is_canvas(url):
            given = {"params" if method == "GET" else "data": fields}
            request = partial(self._answer, method, url, allow_redirects=False, **given)
            if not (response := request() if method == "PUT" else retried(request)).is_redirect:
                return response
            url = urljoin(url, response.headers["Location"])
        raise CourseError(
            f"Canvas sends us on to {_origin(url)}{urlsplit(url).path}, which is not given the "
            "token. If Canvas has moved there, use the assignment's new address."
        )

    def _answer(self, method: str, url: str, **options: Any) -> requests.Response:
        """Makes a request, and waits out throttling. Any other failure is raised."""
        for tries in range(1, THROTTLED_TRIES + 1):
            try:
                response = self.request(method, url, timeout=TIMEOUT, **options)
            except requests.exceptions.SSLError:
                raise Unavailable(
                    f"no secure connection to {_origin(url)}. If its certificate is your "
                    "institution's own, name that in REQUESTS_CA_BUNDLE"
                ) from None
            except requests.RequestException as error:
                # Its own text holds the address, and with it the key to a student's file.
                cause = type(error).__name__
                raise Unavailable(f"no answer from {_origin(url)} ({cause})") from None
            if response.ok:
                return response
            status, text = response.status_code, response.text.lower()
            if status != 429 and not (status == 403 and "rate limit exceeded" in text):
                raise self._error(response)
            _pause(tries, response.headers.get("Retry-After", ""))
        raise CourseError("Canvas's rate limit does not lift. Run this again later.")

    def _error(self, response: requests.Response) -> CourseError:
        if (status := response.status_code) >= 500:
            return Unavailable(f"Canvas answers {status}, an error on its side")
        said = re.findall(r'"(?:message|error)":\s*"([^"]*)"', response.text)
        reason = ("; ".join(said) or response.reason).replace(self._token, "***")[:200]
        about_the_token = "WWW-Authenticate" in response.headers or "token" in reason.lower()
        if status == 401 and about_the_token and self._is_canvas(response.url):
            return CourseError(
                f"Canvas does not take the token ({reason}). It may have expired. "
                f"{HOW_TO_GET_ONE} Then run this again: nothing is done twice."
            )
        return (NotFound if status == 404 else RequestFailed)(f"Canvas answers {status}: {reason}")

    def _is_canvas(self, url: str) -> bool:
        return url.lower().startswith(f"{self._origin}/")


def retried(action: Callable[[], Result]) -> Result:
    """Does it again after a pause while Canvas is unavailable, `TRIES` times in all."""
    for failures in range(1, TRIES):
        try:
            return action()
        except Unavailable:
            _pause(failures + 2)  # long enough for a request that went unanswered to act
    return action()


def _pause(failures: int, asked: str = "") -> None:
    sleep(min(LONGEST_WAIT, int(asked) if asked.isdecimal() else 2 ** (failures - 2)))


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _json(response: requests.Response, kind: type[Result]) -> Result:
    with suppress(ValueError):
        if isinstance(content := response.json(), kind):
            return content
    raise RequestFailed(f"{_origin(response.url)} does not answer as Canvas's API does")
