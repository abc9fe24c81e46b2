"""Requests to one Canvas. The token goes to that origin alone, and into no message."""

import os
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from perclib.errors import CourseError

Json = dict[str, Any]

TOKEN_VARIABLE = "CANVAS_TOKEN"
AT_ONCE = 4  # requests; Canvas charges more for those that run side by side
TIMEOUT = 60  # seconds of silence
TRIES, THROTTLED_TRIES, MAX_REDIRECTS = 3, 10, 8
LONGEST_WAIT = 60
HOW_TO_GET_ONE = f"In Canvas choose Account, Settings, New Access Token, and set {TOKEN_VARIABLE}."


class RequestFailed(CourseError):
    """One request has failed, and others may not."""


class Unavailable(RequestFailed):
    """No answer, or a server's error. What was asked for may or may not have happened."""


class NotFound(RequestFailed):
    pass


class Api:
    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            state = "has spaces or odd characters" if self._token else "is not set"
            raise CourseError(f"{TOKEN_VARIABLE} {state}. {HOW_TO_GET_ONE}")
        self._threads = threading.local()

    def call(self, method: str, path: str, fields: Mapping[str, Any] | None = None) -> Json:
        return dict(_json(self._call(method, f"{self._origin}/api/v1/{path}", fields), dict))

    def each(self, path: str, fields: Mapping[str, Any]) -> Iterator[Json]:
        """The items of every page of a list."""
        response = self._call("GET", f"{self._origin}/api/v1/{path}", {**fields, "per_page": 100})
        yield from _json(response, list)
        seen = set()
        while url := response.links.get("next", {}).get("url"):
            if url in seen:
                raise CourseError("Canvas's pages of a list run in a circle.")
            seen.add(url)
            response = self._call("GET", urljoin(response.url, url))
            yield from _json(response, list)

    def download(self, url: str, path: Path, limit: int) -> None:
        with self._following(self._send("GET", url, stream=True), stream=True) as response:
            try:
                with path.open("wb") as file:
                    for piece in response.iter_content(2**20):
                        if file.tell() > limit:
                            raise RequestFailed("the file is larger than Canvas said")
                        file.write(piece)
            except requests.RequestException:
                raise Unavailable("the download broke off") from None

    def upload(self, path: str, name: str, content: bytes) -> int:
        """The new file's id. Canvas names a store for it, which is never shown the token."""
        about = {"name": name, "size": len(content), "content_type": "text/html"}
        ticket = self.call("POST", path, about)
        form = {"data": ticket["upload_params"], "files": {"file": (name, content, "text/html")}}
        response = self._send("POST", ticket["upload_url"], signed=False, **form)
        if response.status_code == 201 and "Location" in response.headers and not response.text:
            response = self._send("GET", urljoin(response.url, response.headers["Location"]))
        return int(_json(self._following(response), dict)["id"])

    def _call(
        self, method: str, url: str, fields: Mapping[str, Any] | None = None
    ) -> requests.Response:
        for _ in range(MAX_REDIRECTS):
            if not self._is_ours(url):
                break
            query, form = (fields, None) if method == "GET" else (None, fields)
            response = self._send(method, url, params=query, data=form)
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["Location"])
            fields = None if method == "GET" else fields
        raise CourseError(
            f"Canvas sends us on to {_origin(url)}, which is not given the token. "
            "If Canvas has moved there, use the assignment's new address."
        )

    def _following(self, response: requests.Response, stream: bool = False) -> requests.Response:
        for _ in range(MAX_REDIRECTS):
            if not response.is_redirect:
                return response
            url = urljoin(response.url, response.headers["Location"])
            response = self._send("GET", url, stream=stream)
        raise RequestFailed("Canvas redirects without end")

    def _send(self, method: str, url: str, signed: bool = True, **more: Any) -> requests.Response:
        """One request, retried if throttled or failed. Only the caller may retry a failed PUT."""
        if urlsplit(url).scheme not in ("https", urlsplit(self._origin).scheme):
            raise RequestFailed("Canvas names an address that is not https")
        signed = signed and self._is_ours(url)
        throttled = failed = 0
        while True:
            try:
                response = self._once(method, url, signed, more)
            except Unavailable:
                failed += 1
                if failed == TRIES or method == "PUT":
                    raise
                pause(failed)
                continue
            if not _is_throttled(response):
                return self._checked(response, signed)
            throttled += 1
            if throttled == THROTTLED_TRIES:
                raise CourseError("Canvas's rate limit does not lift. Run this again later.")
            pause(throttled, response.headers.get("Retry-After", ""))

    def _once(self, method: str, url: str, signed: bool, more: Json) -> requests.Response:
        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if signed:
                request.headers["Authorization"] = f"Bearer {self._token}"
            return request

        if not hasattr(self._threads, "session"):
            self._threads.session = requests.Session()
        try:
            response: requests.Response = self._threads.session.request(
                method, url, auth=sign, allow_redirects=False, timeout=TIMEOUT, **more
            )
        except requests.exceptions.SSLError:
            raise Unavailable(
                f"no secure connection to {_origin(url)}. If its certificate is your "
                "institution's own, name that in REQUESTS_CA_BUNDLE"
            ) from None
        except requests.RequestException as error:
            # Its own text holds the address, and with it the key to a student's file.
            raise Unavailable(f"no answer from {_origin(url)} ({type(error).__name__})") from None
        if response.status_code >= 500:
            raise Unavailable(f"Canvas answers {response.status_code}, an error on its side")
        return response

    def _checked(self, response: requests.Response, signed: bool) -> requests.Response:
        if (status := response.status_code) < 400:
            return response
        said = re.findall(r'"(?:message|error)":\s*"([^"]*)"', response.text)
        reason = ("; ".join(said) or response.reason).replace(self._token, "***")[:200]
        about_the_token = "WWW-Authenticate" in response.headers or "token" in reason.lower()
        if status == 401 and signed and about_the_token:
            raise CourseError(
                f"Canvas does not take the token ({reason}). It may have expired. "
                f"{HOW_TO_GET_ONE} Then run this again: nothing is done twice."
            )
        raise (NotFound if status == 404 else RequestFailed)(f"Canvas answers {status}: {reason}")

    def _is_ours(self, url: str) -> bool:
        return url.lower().startswith(f"{self._origin}/")


def pause(failures: int, asked: str = "") -> None:
    sleep(min(LONGEST_WAIT, int(asked) if asked.isdecimal() else 2 ** (failures - 2)))


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _is_throttled(response: requests.Response) -> bool:
    status = response.status_code
    return status == 429 or (status == 403 and "rate limit exceeded" in response.text.lower())


def _json(response: requests.Response, kind: type) -> Any:
    try:
        if isinstance(content := response.json(), kind):
            return content
    except ValueError:
        pass
    raise RequestFailed(f"{_origin(response.url)} does not answer as Canvas's API does")
