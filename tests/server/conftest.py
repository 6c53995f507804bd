import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from longthread import create_graph
from longthread.server.app import Server, create_app

INSURANCE = Path(__file__).parents[2] / "examples" / "insurance"
START_INSURANCE = {"commands": [{"op": "start", "name": "insurance", "value": ""}]}


@contextmanager
def running(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = Server(app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def endless(said):
    while True:
        time.sleep(0.01)
        yield "and on "


@pytest.fixture
def serve(memory, model):
    """Starts a real server on a free loopback port and gives an HTTP client for it."""
    with ExitStack() as stack:

        def start(flows=None, tokens=None):
            app = create_app(create_graph(memory=memory, model=model, flows=flows), user="ana", tokens=tokens)
            address = stack.enter_context(running(app))
            return stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=30))

        yield start


@pytest.fixture
def client(serve):
    return serve()
