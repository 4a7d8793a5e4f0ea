"""Every ```python block in the README and the manual runs, a page's blocks in one namespace."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(
        r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )
    assert examples
    namespace = {"__name__": "example"}
    for example in examples:
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_claim_names_one_test():
    rows = re.findall(r"`(\w+)` \|$", (ROOT / "docs/claims.md").read_text("utf-8"), re.MULTILINE)
    code = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/*/test_claims.py"))
    tests = re.findall(r"def (test_\w+)", code)
    assert len(rows) == 29
    assert [name for name in rows if sum(name in test for test in tests) != 1] == []
