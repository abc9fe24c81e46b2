import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass

import pytest

from perclib.course.folder import put_scripts_on_path

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
OPTIONS = [*QUIET_BROWSER, "--disable-gpu"]  # to imitate one costs more than to draw without
PATIENCE = 120  # seconds; a busy machine is no failure


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        # CI must not pass by skipping.
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    playwright.expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OPTIONS)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@dataclass
class Server:
    port: int
    token: str

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/{path}?token={self.token}"


@pytest.fixture(scope="module")
def jupyter_lab(tmp_path_factory):
    """Start JupyterLab in a folder: `jupyter_lab(folder).url("lab/tree/x.ipynb")`."""
    processes = []

    def start(folder, module="jupyterlab", **variables):
        put_scripts_on_path()
        home = tmp_path_factory.mktemp("jupyter")
        command = [
            *(sys.executable, "-m", module, "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", "--port=0"),
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            "--LabApp.expose_app_in_browser=True",
        ]
        private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        env = os.environ | variables | {name: str(home / name) for name in private}
        env["JUPYTER_TOKEN"] = token = secrets.token_hex()
        with (home / "log").open("w") as log:
            processes.append(subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + PATIENCE
        while processes[-1].poll() is None and time.monotonic() < deadline:
            # The server takes any free port, and says which in this file.
            for file in home.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json"):
                with suppress(OSError, ValueError):
                    server = Server(json.loads(file.read_bytes())["port"], token)
                    direct.open(server.url("api/status"), timeout=PATIENCE).close()
                    return server
            time.sleep(0.3)
        pytest.fail(f"JupyterLab did not start:\n{(home / 'log').read_text()}")

    yield start
    for process in processes:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE)
        process.kill()
