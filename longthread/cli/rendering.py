"""Shows a reply as Markdown while it arrives."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from markdown_it import MarkdownIt
from rich.console import Console, RenderableType
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner

# Rich would drop HTML, such as the <T> of a type, and decode &#27; and its kin.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable(["table", "strikethrough"])
    .disable("entity")
)


def _markdown(text: str) -> Markdown:
    # Without hyperlinks, a link's address is shown rather than hidden behind its label.
    rendered = Markdown("", hyperlinks=False)
    rendered.parsed = _PARSER.parse(text)
    return rendered


@contextmanager
def _no_echo() -> Iterator[None]:
    """An echoed Enter or ^C would move the cursor, and leave a copy of the reply's first line behind."""
    if sys.platform == "win32":
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdout)
    termios.tcsetattr(sys.stdout, termios.TCSANOW, [*before[:3], before[3] & ~termios.ECHO, *before[4:]])
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdout, termios.TCSANOW, before)


def show_markdown(pieces: Iterable[str]) -> None:
    said: list[str] = []
    waiting: RenderableType = Spinner("dots", style="dim")

    def current() -> RenderableType:
        return _markdown("".join(said)) if said else waiting

    with _no_echo(), Live(console=Console(), get_renderable=current, refresh_per_second=12):
        try:
            for piece in pieces:
                said.append(piece)
        finally:
            waiting = ""
