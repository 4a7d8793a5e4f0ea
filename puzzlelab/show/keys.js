// JupyterLab keeps Escape, Shift+Enter, and chords such as Ctrl+S. A panel keeps the rest.

const MARK = "data-lm-suppress-shortcuts";
const EDITING = ["KeyA", "KeyC", "KeyV", "KeyX", "KeyY", "KeyZ"]; // codes, which no layout changes

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const isChord = (event) => event.ctrlKey || event.metaKey || event.altKey;

// Enter alone: with Shift or Ctrl it means "run this cell", and an input method ends its word with it.
export const isEnter = (event) => event.key === "Enter" && !(event.shiftKey || isChord(event) || event.isComposing);

function belongsToJupyter(event) {
  if (event.key === "Enter") return isChord(event) || event.shiftKey;
  return event.key === "Escape" || (isChord(event) && !EDITING.includes(event.code));
}

// Keeps JupyterLab off the keys pressed in `panel()`, and off those that it `claims` besides.
// Returns the function that undoes this.
export function guardKeys(panel, claims = () => false) {
  const inPanel = (event) => panel()?.contains(event.target);
  // The mark must be on the focused element: JupyterLab's `:focus` rules match before an ancestor's.
  let marked;
  const sort = (event) => {
    marked?.removeAttribute(MARK); // or it would hold for everything inside that element
    marked = inPanel(event) && (!belongsToJupyter(event) || claims(event)) ? event.target : null;
    marked?.setAttribute(MARK, "");
  };
  // JupyterLab listens for this on any field in a cell, and cancels new lines and Ctrl+Z.
  const shield = (event) => {
    if (inPanel(event)) event.stopPropagation();
  };
  const removal = new AbortController();
  window.addEventListener("keydown", sort, { capture: true, signal: removal.signal });
  window.addEventListener("beforeinput", shield, { capture: true, signal: removal.signal });
  return () => removal.abort();
}
