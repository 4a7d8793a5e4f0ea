from playwright.sync_api import expect

from tests.browser.panels import look

SETUP = """from puzzlelab import lab, show
show.use_style()
def score(dice, scale, n):
    mean = scale * n * len(dice)
    return {"score": lab.Estimate(mean, 0.8 * mean, 1.3 * mean, 9)}
grid = {"dice": ["<b>$1$</b>", "two", "骰子"], "scale": [1, 100], "n": [1, 2, 3]}
lab.sweep(score, grid, "sweep.csv")
show.lab.explorer()"""


def test_the_explorer_plots_a_benchmark_saves_it_and_opens_a_sweep(lab):
    explorer = lab.run(SETUP).locator(".pl-explorer")
    picture = explorer.locator("img")

    def redraws(action):
        before = picture.get_attribute("src")
        action()
        expect(picture).not_to_have_attribute("src", before)

    expect(explorer).to_contain_text("Points are medians")
    redraws(lambda: explorer.get_by_label("Puzzle").select_option("words"))
    expect(explorer.get_by_label("marisa-trie")).to_be_checked()
    redraws(lambda: explorer.get_by_label("Relative to").select_option("set"))
    redraws(explorer.get_by_label("packed").uncheck)
    redraws(lambda: explorer.get_by_label("Scale up").select_option("logarithmic"))
    for kind, start in {"png": b"\x89PNG", "svg": b"<?xml"}.items():
        explorer.get_by_role("button", name=f"Save {kind.upper()}").click()
        expect(explorer).to_contain_text(f"Saved figure.{kind}")
        assert (lab.folder / f"figure.{kind}").read_bytes().startswith(start)
    lab.type(explorer.get_by_label("Figure name"), "x dd m.PNG")
    explorer.get_by_role("button", name="Save PNG").click()
    expect(explorer).to_contain_text("Saved x dd m.PNG")
    lab.type(explorer.get_by_label("Figure name"), "рисунок.svg", then="Enter")
    expect(explorer).to_contain_text("Saved рисунок.svg")
    assert (lab.folder / "рисунок.svg").read_bytes().startswith(b"<?xml")
    look(lab, "explorer", explorer)

    lab.type(explorer.get_by_label("Results file"), "absent x.csv")
    explorer.get_by_role("button", name="Open").click()
    expect(explorer.locator(".pl-error")).to_contain_text("there is no file 'absent x.csv'")
    redraws(lambda: lab.type(explorer.get_by_label("Results file"), "sweep.csv", then="Enter"))
    expect(explorer.locator(".pl-lines")).to_contain_text("<b>$1$</b>", timeout=30_000)
    expect(explorer.get_by_label("Across", exact=True)).to_have_value("n")
    redraws(lambda: explorer.get_by_label("scale", exact=True).select_option("100"))
    expect(picture).to_be_visible()
    expect(explorer.get_by_label("Puzzle")).to_be_hidden()
    look(lab, "explorer-sweep", explorer)
