import re
import shutil
from pathlib import Path

import pytest

from longthread.models import catalog, local
from longthread.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in sorted(PAGES) if examples(page)], ids=lambda page: page.name
)
def test_the_examples_run_and_their_assertions_hold(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    source = "\n".join(examples(page))
    assert "assert " in source
    exec(compile(source, str(page), "exec"), {"__name__": "example"})


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], page.name


def test_the_documented_settings_and_models_are_the_real_ones():
    page = (ROOT / "docs" / "configuration.md").read_text()
    for name, field in Settings.model_fields.items():
        variable = (
            field.validation_alias.choices[0] if field.validation_alias else f"LONGTHREAD_{name.upper()}"
        )
        assert variable in page
        if isinstance(field.default, int | str):
            assert f"`{variable}` | {field.default} |" in page
    models = [catalog.GEMINI, catalog.GEMINI_ROUTER, catalog.MISTRAL, catalog.MISTRAL_ROUTER, local.STARTER]
    assert all(f"`{model}`" in page for model in models)
