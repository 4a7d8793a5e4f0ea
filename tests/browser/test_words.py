from playwright.sync_api import expect

from tests.browser.panels import look, upload

TABLE = "en;ru\n" + "".join(
    f"{a}{b}x;{c}{d}ка\n" for a, c in zip("abcd", "лмнр", strict=True) for b, d in ["eа", "oо"]
)


def test_typed_words_are_drawn(lab):
    page = lab.run("from puzzlelab import show\nshow.use_style()\nshow.words.structure_explorer()")
    drawing = page.locator(".pl-words-structures")
    expect(drawing).to_contain_text("trie: 9 words")
    before = drawing.locator("img").get_attribute("src")
    lab.type(drawing.get_by_label("Words"), "apple banana cherry orange lemon grape")
    lab.type(drawing.get_by_label("Look up"), "lemon")
    expect(drawing).to_contain_text("trie: 6 words")
    expect(drawing).to_contain_text("“lemon” is one of them")
    expect(drawing.locator("img")).not_to_have_attribute("src", before)
    look(lab, "words-structures", drawing)

    drawing.get_by_label("Structure").select_option("sparse")
    expect(drawing).to_contain_text("sparse: 6 words")
    lab.screenshot("words-structures-table", drawing)
    drawing.get_by_label("Structure").select_option("dawg")
    lab.type(drawing.get_by_label("Words"), "кот, коты, xddm, 中国，中文")
    lab.type(drawing.get_by_label("Look up"), "кода")
    expect(drawing).to_contain_text("dawg: 5 words")
    expect(drawing).to_contain_text("“кода” is not one of them")
    lab.screenshot("words-structures-scripts", drawing)


def test_an_uploaded_list_gets_a_recommendation(lab):
    page = lab.run("from puzzlelab import show\nshow.use_style()\nshow.words.frontier_explorer()")
    frontier = page.locator(".pl-words-frontier")
    frontier.get_by_role("button", name="Measure").click()
    expect(frontier).to_contain_text("Fastest within 1 MB")
    expect(frontier).to_contain_text("Left out direct")
    for _ in range(2):
        frontier.get_by_label("Budget").press("ArrowLeft")
    expect(frontier).to_contain_text("Fastest within 200 kB: packed")
    lab.screenshot("words-frontier-shipped", frontier)

    frontier.get_by_label("Size").select_option("1,000,000 words")
    frontier.get_by_role("button", name="Stop").click()
    expect(frontier).to_contain_text("Stopped.")
    frontier.get_by_label("Size").select_option("as it is")
    table = {"name": "<b>mine.csv", "mimeType": "text/plain", "buffer": TABLE.encode("cp1251")}
    upload(frontier, "Upload words", table)
    expect(frontier.locator(".pl-error")).to_contain_text("'лака' with cp1251")
    lab.type(frontier.get_by_label("Encoding"), "cp1251")
    expect(frontier.locator(".pl-error")).to_contain_text("type 0 or 1 in the Column box")
    lab.type(frontier.get_by_label("Column"), "ru")
    expect(frontier).to_contain_text("<b>mine.csv has 8 words, 'лака' to 'рока', read as cp1251")
    log = lab.folder / "log.txt"
    log.write_bytes("ЛАКА\nРЕКА\n".encode("cp866"))
    upload(frontier, "Upload queries", log)
    lab.type(frontier.get_by_label("Queries in"), "cp866")
    expect(frontier).to_contain_text("log.txt were read as cp866")
    expect(frontier).to_contain_text("50% of the queries are words")
    look(lab, "words-frontier", frontier)

    plain = lab.folder / "plain.txt"
    plain.write_bytes("слово\n".encode())
    for _ in range(2):  # a file on disk has the same date each time
        upload(frontier, "Upload words", plain)
        expect(frontier).to_contain_text("plain.txt has 1 word, 'слово' to 'слово', read as utf-8")
        expect(frontier.get_by_label("Column")).to_have_value("")
        frontier.get_by_label("Word list").select_option("<b>mine.csv")
        expect(frontier).to_contain_text("<b>mine.csv has 8 words")
        expect(frontier.get_by_label("Column")).to_have_value("ru")
