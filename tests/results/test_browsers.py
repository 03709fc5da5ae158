"""The built pages in real browsers. check_pages.html does the looking."""

import json
import os
import shutil
import signal
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from threading import Thread
from urllib.parse import urlencode

import pytest

PAGES = ["index.html", "keys/A1.html", "worksheets/A1/solutions.html"]


class Pages(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        if path.startswith("/?"):
            return str(Path(__file__).with_name("check_pages.html"))
        return super().translate_path(path)

    def do_POST(self):
        self.server.faults.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


def chromium(profile):
    return [
        *("--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-port=0"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--user-data-dir={profile}",
    ]


def firefox(profile):
    return ["--headless", "--no-remote", "--profile", str(profile)]


@pytest.mark.parametrize(
    ("names", "options"), [(["chromium"], chromium), (["firefox-esr", "firefox"], firefox)]
)
def test_the_pages_work_on_a_desk_and_a_phone(built, tmp_path, names, options):
    program = next(filter(shutil.which, names), None) or pytest.skip(f"needs {names[0]}")
    serve = partial(Pages, directory=built.root / "reports")
    with ThreadingHTTPServer(("127.0.0.1", 0), serve) as server:
        server.faults = Queue()
        Thread(target=server.serve_forever, daemon=True).start()
        # Firefox takes this server for its proxy, so its own calls home end here.
        proxy = {"type": 1} | dict.fromkeys(["http", "ssl"], "127.0.0.1")
        proxy |= dict.fromkeys(["http_port", "ssl_port"], server.server_port)
        (tmp_path / "user.js").write_text(
            "".join(f'user_pref("network.proxy.{k}", {json.dumps(v)});\n' for k, v in proxy.items())
        )
        address = f"http://127.0.0.1:{server.server_port}/?{urlencode({'page': PAGES}, True)}"
        with subprocess.Popen([program, *options(tmp_path), address], process_group=0) as browser:
            try:
                assert server.faults.get(timeout=120) == []
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
