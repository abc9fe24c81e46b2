"""`perclib mark`: listens, prints the links and keeps backups, until it is stopped."""

import asyncio
import gc
import glob
import ipaddress
import signal
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from socket import getaddrinfo, socket

from filelock import FileLock, Timeout
from tornado.httpserver import HTTPServer
from tornado.ioloop import PeriodicCallback
from tornado.netutil import bind_sockets

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.marking.links import INSTRUCTOR, Links
from perclib.marking.server import LARGEST_REQUEST, Act, application, is_loopback
from perclib.terminal import say, warn

BACKUP_EVERY = 600  # seconds
LAST_PORT = 65_535


def mark(
    course: Course,
    assignment: str,
    markers: Sequence[str] = (),
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
) -> None:
    _refuse_public(host)
    if not any(course.path("autograded").glob(f"*/{glob.escape(assignment)}")):
        raise CourseError(f"Nothing is graded yet. Run `perclib grade {assignment}` first.")
    file = course.private / "marking" / f"{assignment}.json"
    links = Links(file)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(file.with_suffix(".lock")).acquire(blocking=False))
        except Timeout:
            raise CourseError(
                f"{assignment} is being marked already, at {_link(host, links, INSTRUCTOR)}\n"
                "Its Team page makes links for more markers."
            ) from None
        for name in markers:
            links.invite(name)
        sockets = _listen(host, port, links)
        local = all(is_loopback(each.getsockname()[0]) for each in sockets)
        if not local:
            warn("Other machines can reach this unencrypted page. Use a VPN or a tunnel.")
        for name in links.tokens:
            say(f"{name}: {_link(host, links, name)}")
        say("Each link is a password. Marks are saved as they are given; Ctrl+C stops the server.")
        if browser:
            link = _link(host, links, INSTRUCTOR)
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        opener = partial(_open, course, assignment, links, stack)
        asyncio.run(_serve(course, opener, links, sockets, local))
    say("Stopped. The links will work again the next time.")


def _refuse_public(host: str) -> None:
    """Refuses a public address: the page is not encrypted, and shows everybody's work."""
    with suppress(OSError, UnicodeError):  # `_listen` says what is wrong with it
        for *_, (found, *_) in getaddrinfo(host or "0.0.0.0", None):
            if (address := ipaddress.ip_address(found)).is_global or address.is_unspecified:
                raise CourseError(
                    f"{host!r} may be open to the internet, and the page is not encrypted. Give "
                    "this machine's address on a private network, or use an SSH tunnel."
                )


def _listen(host: str, port: int | None, links: Links) -> list[socket]:
    """Listens on last time's port if it is free, so that links and open tabs still work."""
    if port and port > LAST_PORT:
        raise CourseError(f"A port is a number up to {LAST_PORT}.")
    try:
        sockets = bind_sockets(port or links.port, host)
    except (OSError, UnicodeError) as error:
        if port or not links.port:
            raise CourseError(f"Cannot listen on {host}, port {port or 'any'}: {error}") from error
        links.port = 0
        sockets = _listen(host, None, links)
        warn("The port of last time is taken, so the links have changed. Send them out again.")
    links.port = sockets[0].getsockname()[1]
    links.save()
    return sockets


def _link(host: str, links: Links, marker: str) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{links.port}/{links.tokens[marker]}/"


def _open(course: Course, assignment: str, links: Links, stack: ExitStack) -> Act:
    """Opens the gradebook. With its imports that takes a second, in which the page can load."""
    gc.disable()
    try:
        from perclib.gradebook.opening import open_gradebook
        from perclib.marking.api.actions import act
        from perclib.marking.assignment import Marking

        return partial(act, Marking(stack.enter_context(open_gradebook(course, assignment)), links))
    finally:
        gc.freeze()
        gc.enable()


async def _serve(
    course: Course, opener: Callable[[], Act], links: Links, sockets: list[socket], local: bool
) -> None:
    opening = asyncio.create_task(asyncio.to_thread(opener))
    server = HTTPServer(application(links, opening, local), max_body_size=LARGEST_REQUEST)
    server.add_sockets(sockets)
    stopped = asyncio.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(each, stopped.set)
    try:
        await asyncio.shield(opening)  # wakes after the requests, so a tab is told why it failed
        from perclib.gradebook.backups import back_up

        PeriodicCallback(lambda: asyncio.to_thread(back_up, course), 1000 * BACKUP_EVERY).start()
        await stopped.wait()
    finally:
        server.stop()
        await server.close_all_connections()
