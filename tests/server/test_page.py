"""The page in a real browser."""

import shutil
import threading
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

from longthread import ProviderError
from tests.fakes import fact
from tests.server.conftest import INSURANCE, START_INSURANCE, endless

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page's tests need chromium on PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser, serve):
    """Opens the page, and fails the test on a script error or a request to anywhere else."""
    problems, pages = [], []

    def open_page(device=(), **server):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | dict(device))
        pages.append(page)
        page.on("pageerror", problems.append)
        page.on(
            "request", lambda sent: urlparse(sent.url).hostname == "127.0.0.1" or problems.append(sent.url)
        )
        page.goto(str(serve(**server).base_url))
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def send(page, text):
    expect(page.locator("#user")).not_to_be_empty()
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Send", exact=True)).to_be_visible()


def test_chat_then_see_correct_and_forget_a_fact(visit, model, memory):
    model.facts = {"I live in Porto": [fact("city", "Porto", "I live in Porto")]}
    page = visit()
    send(page, "I live in Porto")
    expect(page.locator(".fact strong")).to_have_text("Porto")

    page.keyboard.press("Alt+n")
    expect(page.locator("#welcome")).to_be_visible()
    send(page, "Where do I live?")
    page.get_by_text("Why this answer").click()
    expect(page.locator(".why")).to_contain_text("city Porto")
    page.locator(".why").get_by_text("I live in Porto").click()
    expect(page.locator(".found .body")).to_have_text("I live in Porto")

    page.get_by_label("Correct Porto").click()
    page.get_by_label("Value", exact=True).fill("Graz")
    page.keyboard.press("Enter")
    expect(page.locator(".fact li")).to_contain_text("Porto until")

    page.get_by_label("Forget Porto").click()
    expect(page.locator("dialog")).to_contain_text("I live in Porto")
    assert len(memory.facts("ana", history=True)) == 2
    page.get_by_role("button", name="Forget", exact=True).click()
    expect(page.locator("body")).not_to_contain_text("Porto")
    assert [each.value for each in memory.facts("ana", history=True)] == ["Graz"]


def test_text_stays_text_everywhere(visit, model, memory):
    markup = "<img src=x onerror=document.title='ran'>"
    model.replies = f"{markup} ![logo](https://example.com/logo.png) [go](javascript:void(0)) **bold**"
    memory.add_fact("ana", "motto", markup)
    page = visit()
    send(page, markup)
    page.keyboard.press("Control+k")
    page.keyboard.type("onerror")
    for place in (".user", ".assistant", ".fact", "#thread-list", "#hits"):
        expect(page.locator(place)).to_contain_text(markup)
    expect(page.locator(".assistant strong")).to_have_text("bold")
    assert (page.title(), page.locator("img").count()) == ("Longthread", 1)


def test_retry_stop_and_flow_steps(visit, model):
    model.replies, model.routes = ProviderError("The model is down."), {"I need insurance": START_INSURANCE}
    page = visit(flows=INSURANCE)
    send(page, "Tell me a story")
    expect(page.get_by_role("alert")).to_contain_text("The model is down.")
    model.replies = endless
    page.get_by_text("Try again").click()
    expect(page.locator(".writing")).to_contain_text("and on and on")
    page.keyboard.press("Escape")
    expect(page.locator(".assistant")).to_contain_text("Stopped")

    send(page, "I need insurance")
    page.reload()
    expect(page.locator("#flow [aria-current]")).to_have_text("details")
    expect(page.locator(".user .body")).to_have_text(["Tell me a story", "I need insurance"])


def test_a_reply_goes_on_while_another_conversation_is_open(visit, model):
    moved_on = threading.Event()

    def slowly(said):
        yield "First half, "
        moved_on.wait(20)
        yield "second half."

    model.replies = slowly
    page = visit()
    page.get_by_text("What did we talk about").click()
    expect(page.locator(".writing")).to_contain_text("First half")
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator("#welcome")).to_be_visible()
    moved_on.set()
    page.locator("#thread-list a").click()
    expect(page.locator(".assistant .body")).to_have_text("First half, second half.")


def test_signing_in_and_the_drawers_of_a_phone(visit, memory):
    memory.add_fact("ben", "city", "Graz")
    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    page = visit(phone, tokens={"b" * 32: "ben"})
    page.get_by_label("Your token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.get_by_label("Your token").fill("b" * 32)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Graz")).to_be_hidden()
    page.get_by_role("button", name="Memory").tap()
    expect(page.get_by_text("Graz")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
