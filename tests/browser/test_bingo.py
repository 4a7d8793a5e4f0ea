import pypdf
from playwright.sync_api import expect

from puzzlelab import bingo
from tests.browser.panels import look


def test_sliders_redraw_the_law(lab):
    page = lab.run("from puzzlelab import show\nshow.use_style()\nshow.bingo.law_explorer()")
    explorer = page.locator(".pl-bingo-explorer")
    expect(explorer).to_contain_text("3×9×5 with retries=5")
    before = explorer.locator("img").get_attribute("src")
    explorer.get_by_label("Rows").press("ArrowRight")
    expect(explorer).to_contain_text("4×9×5 with retries=5")
    expect(explorer.locator("img")).not_to_have_attribute("src", before)
    expect(explorer.get_by_text("4", exact=True).locator("visible=true")).to_have_count(1)
    explorer.get_by_label("Retries").press("ArrowRight")
    expect(explorer).to_contain_text("4×9×5 with retries=6")
    look(lab, "bingo-law", explorer)


def test_the_dealer_saves_under_a_typed_name_and_title(lab):
    page = lab.run("from puzzlelab import show\nshow.use_style()\nshow.bingo.dealer(seed=1)")
    dealer = page.locator(".pl-bingo-dealer")
    count, title, name = map(dealer.get_by_label, ["How many", "Title", "File name"])
    save_pdf = dealer.get_by_role("button", name="Save PDF")
    expect(dealer).to_contain_text("from seed 1.")
    dealer.get_by_role("button", name="Deal again").click()
    expect(dealer).not_to_contain_text("from seed 1.")

    lab.type(count, "5000")
    expect(dealer).to_contain_text("from 1 to 1,000, not 5000")
    lab.type(count, "2", then=None)
    page.keyboard.type("xddm")  # no number, and JupyterLab's commands on a cell
    page.keyboard.press("Enter")
    expect(dealer).to_contain_text("of 12 tickets")
    lab.type(title, "宾", then=None)
    expect(dealer.locator(".pl-error")).to_contain_text("cannot print")
    lab.type(title, "Xmas dd Лото <$1>")
    lab.type(name, "party.PDF")
    save_pdf.click()
    expect(dealer).to_contain_text("Saved party.pdf: 12 tickets")
    pages = pypdf.PdfReader(lab.folder / "party.pdf").pages
    assert len(pages) == 2
    assert pages[0].extract_text().startswith("Xmas dd Лото <$1>")
    lab.type(name, "record.csv", then="Enter")
    expect(dealer).to_contain_text("Saved record.csv: 12 tickets")
    assert bingo.read_cards(lab.folder / "record.csv").shape == (2, 6, 3, 9)

    lab.type(count, "10")
    lab.type(name, "long", then="Enter")
    lab.type(count, "1", then=None)
    save_pdf.click()
    expect(dealer).to_contain_text("Saved long.pdf: 60 tickets")
    expect(dealer).to_contain_text("Saved long-2.pdf: 6 tickets")

    lab.type(count, "1000", then="Enter")
    expect(dealer).to_contain_text("of 6,000 tickets")
    save_pdf.click()
    dealer.get_by_role("button", name="Stop").click()
    expect(dealer).to_contain_text("No file was written")
    assert {path.stem for path in lab.folder.glob("*.pdf")} == {"party", "long", "long-2"}
    look(lab, "dealer", dealer)
