"""Asks the student's own running Jupyter servers whether a notebook is open."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

SECONDS_TO_ANSWER = 10


def is_open_in_jupyter(notebook: Path) -> bool:
    if not find_spec("jupyter_server"):
        return False
    from jupyter_server.serverapp import list_running_servers

    return any(_has_open(server, notebook.resolve()) for server in list_running_servers())


def _has_open(server: dict[str, Any], notebook: Path) -> bool:
    root = Path(server["root_dir"]).resolve()
    if not notebook.is_relative_to(root):
        return False
    token = {"Authorization": f"token {server['token']}"}
    request = Request(f"{server['url']}api/sessions", headers=token)
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=SECONDS_TO_ANSWER) as reply:
            return any(root / session["path"] == notebook for session in json.load(reply))
    except (OSError, ValueError) as error:
        # A server that has crashed refuses the connection. One that will not say may have it open.
        return not (isinstance(error, URLError) and isinstance(error.reason, ConnectionError))
