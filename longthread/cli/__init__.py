"""The `longthread` command. Commands import what they need when they run, so that --help is instant."""

import sys

import typer

from longthread.cli.output import plain
from longthread.errors import LongthreadError

app = typer.Typer(
    help="A chat agent that remembers you across conversations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        app()
    except LongthreadError as error:
        print(f"Error: {plain(str(error))}", file=sys.stderr)
        sys.exit(1)
