"""Starts the real servers on loopback, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).parent.parent


def program(name):
    return str(Path(sys.executable).with_name(name))


@contextmanager
def running(command, folder, variables, health):
    """Gives the server's URL. Its output goes to the file `log` in the folder."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=folder,
            env=variables,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            with suppress(httpx.HTTPError):
                httpx.get(url + health).raise_for_status()
                break
            time.sleep(0.2)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def langgraph_dev(folder, variables):
    """From a copy of the project's `langgraph.json`, so that the server's own files land in the folder."""
    shutil.copy(ROOT / "langgraph.json", folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    command = [program("langgraph"), "dev", "--no-browser", "--no-reload"]
    return running(command, folder, variables | {"LANGGRAPH_CLI_NO_ANALYTICS": "1"}, "/ok")
