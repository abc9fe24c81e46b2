"""The web server. Every address begins with a marker's token, so there is no cookie to ride on."""

import ipaddress
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from tornado import web

import perclib.report
from perclib.errors import CourseError
from perclib.marking.links import Links

# From an action's name, the marker and the request's body to the status and the reply.
Act = Callable[[str, str, bytes], tuple[int, dict[str, Any]]]

PAGE = Path(__file__).with_name("page")
CELL_STYLES = Path(perclib.report.__file__).with_name("templates") / "cells.css"
FILES = {path.name: path for path in (*PAGE.iterdir(), CELL_STYLES)} | {"": PAGE / "index.html"}
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
        "style-src 'self'; style-src-attr 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
LARGEST_REQUEST = 1_000_000  # bytes
NO_LINK = "This link is not valid, or has been withdrawn. Ask the instructor for a new one."


def application(links: Links, act: Awaitable[Act], local: bool) -> web.Application:
    """The server's routes. A `local` one answers only to this machine's own names."""
    shared = {"links": links, "act": act, "local": local}
    routes: Any = [(r"/\w+/api/(\w+)", Action, shared), (r".*", PageFile, shared)]
    # No log of requests: each address holds a token.
    return web.Application(routes, log_function=lambda handler: None)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class AuthorisedHandler(web.RequestHandler):
    def initialize(self, links: Links, act: Awaitable[Act], local: bool) -> None:
        self._links, self._act, self._local = links, act, local

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        token, _, self.rest = self.request.path[1:].partition("/")
        self.marker = self._links.marker(token) or ""
        if not self.marker:
            self.refuse(403, NO_LINK)
        elif self._is_foreign():
            self.refuse(403, "This request comes from another site.")

    def refuse(self, status: int, reason: str) -> None:
        self.set_status(status)
        if self.request.method == "POST":
            self.finish({"error": reason})
        else:
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.finish(reason)

    def _is_foreign(self) -> bool:
        headers, own = self.request.headers, self.request.host
        # A link may be followed from anywhere, such as from the mail that brought it.
        follows_link = self.request.method == "GET" and headers.get("Sec-Fetch-Mode") == "navigate"
        return (
            (self._local and not is_loopback(self.request.host_name))
            or headers.get("Origin", f"http://{own}") not in (f"http://{own}", f"https://{own}")
            or not (
                follows_link or headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
            )
        )


class PageFile(AuthorisedHandler):
    def get(self) -> None:
        if self.request.path.count("/") == 1:
            self.redirect(f"{self.request.path}/")
        elif path := FILES.get(self.rest):
            self.set_header("Content-Type", f"{TYPES[path.suffix]}; charset=utf-8")
            self.write(path.read_bytes())
        else:
            self.refuse(404, "There is no such page.")


class Action(AuthorisedHandler):
    async def post(self, name: str) -> None:
        try:
            act = await self._act
        except (CourseError, OSError) as error:  # with which the command ends
            return self.refuse(503, str(error))
        status, reply = act(name, self.marker, self.request.body)
        self.set_status(status)
        self.write(reply)
