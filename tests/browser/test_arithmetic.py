from playwright.sync_api import expect

from tests.browser.panels import look


def test_the_play_follows_the_typing(lab):
    page = lab.run("from puzzlelab import show", "show.arithmetic.solver()")
    panel = page.locator(".pl-arithmetic")
    play, numbers = panel.locator(".pl-play"), panel.get_by_label("Numbers")
    expect(play).to_contain_text("3 cards, with the bonus")
    look(lab, "arithmetic", panel)

    cards = panel.get_by_label("Cards", exact=True)
    lab.type(numbers, "10 10 10")
    lab.type(cards, "1,000")
    expect(play.locator("td").first).to_have_text("1000")
    lab.type(cards, "xddm")
    expect(panel.locator(".pl-error")).to_contain_text("'xddm' is not a whole number")
    lab.type(cards, "1,200")
    expect(panel.locator(".pl-error")).to_contain_text("Write '1200' or '1 200'")
    lab.type(cards, "2 1 10")
    lab.type(numbers, "3, 1, 8,7 2")
    expect(play).to_contain_text("2 cards, with the bonus")
    panel.get_by_label("Goal").select_option("The most cards first")
    expect(play).to_contain_text("3 cards, no bonus")

    lab.type(numbers, "3, 1, 8,7 2 <b>")
    expect(panel.locator(".pl-error")).to_contain_text("'<b>' is not a whole number")
    expect(play).to_have_count(0)

    lab.screenshot("arithmetic-error", panel)
    panel.get_by_label("Game").focus()
    page.keyboard.type("2xddm")  # to JupyterLab, each of these is a command on the cell
    expect(play).to_contain_text("8 ÷ (3 − 8 ÷ 3)")
    expect(panel.get_by_label("Target")).to_have_value("24")
    lab.type(panel.get_by_label("Target"), "22")
    expect(play).to_contain_text("22")
    panel.get_by_label("Game").select_option("Calculords")
    expect(numbers).to_have_value("3, 1, 8,7 2 <b>")
