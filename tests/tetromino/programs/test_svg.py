from xml.etree import ElementTree

from puzzlelab import tetromino


def test_each_cell_is_drawn_as_it_is_typed():
    (pattern,) = tetromino.Program.parse("T ?../ooo/#o#")
    cells = ElementTree.fromstring(pattern._repr_html_()).findall("{*}g")
    shapes = {
        cell.get("transform"): [(mark.tag.partition("}")[2], mark.get("fill")) for mark in cell]
        for cell in cells
    }
    assert len(shapes) == 9
    assert shapes["translate(0 0)"] == [("path", "none")]  # the question mark
    assert shapes["translate(1 0)"] == [("rect", "none"), ("circle", "currentColor")]  # a dot
    assert shapes["translate(0 1)"] == [("rect", "#aa4499"), ("circle", "none")]  # an o
    assert shapes["translate(0 2)"] == [("rect", "#7d8590")]
