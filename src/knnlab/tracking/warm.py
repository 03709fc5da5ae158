"""Start each job from a process that has already imported the large libraries.

Those imports take as long as most jobs' work. So the Snakefile starts one server, and a job's
command, `python warm.py SOCKET SCRIPT RECEIPT`, asks it to fork. Where no server answers, as on a
cluster, the command runs the job itself, with the same result. The server never imports the study's
code, so it cannot hold an old copy.
"""

import atexit
import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# The first group is loaded before any job is served, and the second when none is waiting.
PRELOADED = (
    [
        "pandas",
        "pydantic.functional_validators",
        "pydantic.main",
        "pydantic.fields",
        "sklearn.datasets",
        "sklearn.model_selection",
        "sklearn.naive_bayes",
        "sklearn.tree",
    ],
    [
        "jinja2",
        "matplotlib.figure",
        "matplotlib.backends.backend_agg",
        "matplotlib.backends.backend_svg",
    ],
)
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def start_server() -> str:
    """Returns the path of its socket, or "" if there can be none. It ends with this process."""
    if sys.platform != "linux":  # elsewhere, system libraries may not survive a fork
        return ""
    address = Path(f".snakemake/warm-{os.getpid()}")
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        address.unlink(missing_ok=True)
        address.parent.mkdir(exist_ok=True)
        listener.bind(str(address))
        address.chmod(0o600)
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-Pu", __file__, str(listener.fileno())],
            env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0"},
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,  # it closes when this process dies, however that happens
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(address.unlink, missing_ok=True)
        atexit.register(server.kill)
        return str(address)
    return ""


def _serve(listener: socket.socket) -> None:
    waiting = list(PRELOADED)
    while True:
        if waiting:
            for module in waiting.pop(0):
                import_module(module)
            gc.freeze()
        while ready := select.select([listener, sys.stdin], [], [], 0 if waiting else None)[0]:
            if sys.stdin in ready:
                return
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # finished jobs need no waiting for
            with listener.accept()[0] as client:
                if os.fork() == 0:
                    listener.close()
                    _work_for(client)


def _work_for(client: socket.socket) -> None:
    """Take the client's place: its output, its environment and its life."""
    status = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _, streams, _, _ = socket.recv_fds(client, 1, 3)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        arguments, environment = json.loads(client.makefile().readline())
        os.environ.clear()
        os.environ.update(environment)
        client.sendall(b"+")
        threading.Thread(target=lambda: client.recv(1) or os._exit(1), daemon=True).start()
        status = _run(arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            client.sendall(bytes([status]))
        os._exit(status)


def _ask(address: str, arguments: list[str]) -> int | None:
    """The job's exit status, or None if no server took the job."""
    if os.environ.get("OMP_NUM_THREADS") != "1":  # BLAS fixes its threads as it loads
        return None
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(address)
            socket.send_fds(server, [b"?"], [0, 1, 2])
            server.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
            if not server.recv(1):
                return None
        except OSError:
            return None
        return (server.recv(1) or b"\1")[0]


def _run(arguments: list[str]) -> int:
    sys.path.insert(0, str(Path("src").absolute()))  # the study's own copy of the library
    sys.dont_write_bytecode = False  # or each job would compile it again
    from knnlab.tracking.runner import main

    return main(*arguments)


if __name__ == "__main__":
    # Imports allocate a million long-lived objects, which the default would scan again and again.
    gc.set_threshold(200_000)
    if len(sys.argv) == 2:
        _serve(socket.socket(fileno=int(sys.argv[1])))
    else:
        answer = _ask(sys.argv[1], sys.argv[2:])
        status = _run(sys.argv[2:]) if answer is None else answer
        gc.freeze()
        sys.exit(status)
