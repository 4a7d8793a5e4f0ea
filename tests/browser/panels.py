"""What every panel's browser test checks."""

CONTROLS = "button:enabled, select, input"


def look(lab, name, panel):
    """Nothing sticks out or is cut short, narrow and dark or wide and light. Keep pictures."""
    for theme, width in [("Dark", 900), ("Light", 1280)]:
        lab.theme(theme)
        lab.page.set_viewport_size({"width": width, "height": 1300})
        lab.screenshot(f"{name}-{theme.lower()}", panel)
        for box in [panel, *panel.locator(".widget-box:visible, .widget-label:visible").all()]:
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth")


def upload(panel, button, file):
    with panel.page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name=button).click()
    chooser.value.set_files(file)


def notebook_state(page):
    """Each cell's kind, and which cell is active."""
    return page.evaluate(
        """() => {
          const notebook = jupyterapp.shell.currentWidget.content;
          return [notebook.widgets.map((cell) => cell.model.type), notebook.activeCellIndex];
        }"""
    )


def press_cell_commands(page, control):
    """To JupyterLab these keys cut, delete, convert and leave the cell."""
    control.focus()
    before = notebook_state(page)
    for key in ("x", "d", "d", "m", "ArrowDown"):
        page.keyboard.press(key)
        assert notebook_state(page) == before, key
