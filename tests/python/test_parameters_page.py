import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_page_is_what_the_table_gives() -> None:
    page = runpy.run_path(str(ROOT / "scripts/parameters_page.py"))["page"]()
    assert (ROOT / "docs/parameters.md").read_text("utf-8") == page, (
        "run: python scripts/parameters_page.py > docs/parameters.md"
    )
