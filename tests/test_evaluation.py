from typer.testing import CliRunner

from longthread.cli import app
from tests.fakes import fact


def test_eval_scores_the_configured_provider_and_counts_what_the_checks_stop(use, server):
    use("mistral")
    server.script.replies = "Your name is Viktor."
    server.script.facts = {
        "Hi, I'm Maya and I live in Leeds": [fact("name", "Maya"), fact("city", "Leeds"), fact("age", "30")],
        "What's the weather in Paris?": [fact("city", "Paris")],
    }
    report = CliRunner().invoke(app, ["eval"]).stdout
    assert "extraction   en 5/8  fr 4/8  ru 4/8" in report
    assert "answers      en 1/5  fr 0/5  ru 0/5" in report
    assert "missed routing: Please forget my home address -> answer" in report
    assert "Facts proposed: 4; invented: 1; invented and kept: 0" in report
