"""`longthread eval`."""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from longthread.cli.listing import one_line, print_json
from longthread.cli.options import JsonOption, ModelOption


def eval_(
    model: ModelOption = None,
    router_model: Annotated[str | None, typer.Option(help="The routing model, as provider:name.")] = None,
    only: Annotated[
        Literal["routing", "extraction", "answers"] | None, typer.Option(help="One part.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score routing, extraction and answers. About 150 model calls; your own memory is not touched."""
    from tqdm import tqdm

    from longthread.evaluation.scoring import load_cases, score
    from longthread.graph import create_graph
    from longthread.memory.store import Memory

    cases = [case for case in load_cases() if only in (None, case[0])]
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "eval.db")) as memory:
        graph = create_graph(memory=memory, model=model, router_model=router_model)
        # A wrong key stops here, rather than scoring zero.
        graph.invoke({"messages": "Hello"}, memory.thread_config("check", "check"))
        scores = list(tqdm(score(graph, cases), total=len(cases), disable=None, leave=False))
    if as_json:
        print_json(scores)
        return
    for missed in (s for s in scores if not s.passed):
        print(one_line(f"missed {missed.task}: {missed.message} -> {missed.got}"))
    router = graph.gatekeeper.agent.models.router
    print(f"\nAnswers by {graph.model_name}; routing by {router.label if router else 'local rules'}.")
    for task in dict.fromkeys(s.task for s in scores):
        results = {
            s.language: [o.passed for o in scores if (o.task, o.language) == (task, s.language)]
            for s in scores
        }
        print(f"{task:11}", *(f"{language} {sum(r)}/{len(r)}" for language, r in results.items()), sep="  ")
    print(
        f"Facts proposed: {sum(s.proposed for s in scores)}; invented: {sum(s.invented for s in scores)}; "
        f"invented and kept: {sum(s.invented_kept for s in scores)}; "
        f"kept but not in the labels: {sum(s.wrong_kept for s in scores)}."
    )
