// JupyterLab keeps Escape, Shift+Enter, and chords such as Ctrl+S. The panel keeps the rest.

const MARK = "data-lm-suppress-shortcuts";
const EDITING = ["KeyA", "KeyC", "KeyV", "KeyX", "KeyY", "KeyZ"]; // codes, which no layout changes

function belongsToJupyter(event) {
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Enter") return chord || event.shiftKey;
  return event.key === "Escape" || (chord && !EDITING.includes(event.code));
}

function render({ el }) {
  const inPanel = (event) => el.parentElement?.contains(event.target);
  // The mark must be on the focused element: JupyterLab's `:focus` rules match before an ancestor's.
  let marked;
  const sort = (event) => {
    marked?.removeAttribute(MARK); // or it would hold for everything inside that element
    marked = inPanel(event) && !belongsToJupyter(event) ? event.target : null;
    marked?.setAttribute(MARK, "");
  };
  // JupyterLab listens for this on any field in a cell, and cancels Ctrl+Z.
  const shield = (event) => {
    if (inPanel(event)) event.stopPropagation();
  };
  const removal = new AbortController();
  window.addEventListener("keydown", sort, { capture: true, signal: removal.signal });
  window.addEventListener("beforeinput", shield, { capture: true, signal: removal.signal });
  return () => removal.abort();
}

export default { render };
