"""The web server. Every address begins with a marker's token, so there is no cookie to ride on."""

import ipaddress
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy.exc import DatabaseError
from tornado import web

import perclib.report
from perclib.errors import CourseError
from perclib.marking.api import answers, reviews, rubric, saving, team
from perclib.marking.api.request import Json, Refusal, Request
from perclib.marking.assignment import Marking

ACTIONS: dict[str, Callable[[Marking, Request], Json]] = {
    "overview": answers.overview,
    "question": answers.question,
    "next": answers.next_answer,
    "answer": answers.answer,
    "answers": answers.listing,
    "work": answers.work,
    "read": answers.read_more,
    "hold": answers.hold,
    "save": saving.save_mark,
    "item": rubric.change_item,
    "reviews": reviews.listing,
    "submission": reviews.submission,
    "clear": reviews.clear,
    "team": team.team,
    "invite": team.invite,
    "withdraw": team.withdraw,
}
FOLLOW_THE_SOURCE = {"overview", "hold"}  # an open tab sends one every few seconds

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


def application(marking: Marking, local: bool) -> web.Application:
    """The server's routes. A `local` one answers only to this machine's own names."""
    shared = {"marking": marking, "local": local}
    routes: Any = [(r"/\w+/api/(\w+)", Action, shared), (r".*", PageFile, shared)]
    # No log of requests: each address holds a token.
    return web.Application(routes, log_function=lambda handler: None)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class AuthorisedHandler(web.RequestHandler):
    def initialize(self, marking: Marking, local: bool) -> None:
        self.marking, self._local = marking, local

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        token, _, self.rest = self.request.path[1:].partition("/")
        self.marker = self.marking.links.marker(token) or ""
        if not self.marker:
            self.refuse(403, NO_LINK)
        elif self._is_foreign():
            self.refuse(403, "This request comes from another site.")

    def refuse(self, status: int, reason: str, **more: object) -> None:
        self.set_status(status)
        if self.request.method == "POST":
            self.finish({"error": reason, **more})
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
    def post(self, name: str) -> None:
        """Does one action. They run in turn, so no two markers are given one answer."""
        if name not in ACTIONS:
            return self.refuse(404, "There is no such action.")
        try:
            request = Request.parse(self.marker, self.request.body)
            try:
                if name in FOLLOW_THE_SOURCE:
                    self.marking.results.follow_source()
                self.marking.results.update()
            except CourseError as error:  # no fault of the request's, so the page will try again
                return self.refuse(503, str(error))
            self.write(ACTIONS[name](self.marking, request))
        except Refusal as refusal:
            self.refuse(refusal.status, str(refusal), **refusal.more)
        except CourseError as error:
            self.refuse(400, str(error))
        except (DatabaseError, OSError) as error:
            self.refuse(
                503, f"The gradebook cannot be used just now: {getattr(error, 'orig', error)}."
            )
        finally:
            self.marking.gradebook.db.rollback()
