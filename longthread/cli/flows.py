"""`longthread flows`."""

from pathlib import Path
from typing import Annotated

import typer

from longthread.cli.output import plain

app = typer.Typer(help="Work with guided flows.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def check(
    path: Annotated[Path, typer.Argument(help="A YAML file, or a folder of them.")],
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print the diagrams in Mermaid.")] = False,
) -> None:
    """Validate flows and print their diagrams. Imports the actions.py beside them."""
    from longthread.flows import load_flows
    from longthread.flows.diagram import as_mermaid, as_text

    typer.echo(plain("\n\n".join(map(as_mermaid if mermaid else as_text, load_flows(path)))))
