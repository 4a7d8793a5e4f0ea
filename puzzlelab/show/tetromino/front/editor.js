// The editor's front end.

import { App } from "./app.js";
import { h, latinKey } from "./dom.js";
import { pieceColour } from "./cells.js";
import { changesView } from "./changes.js";
import { addButtons, patternCards, pieceTabs } from "./patterns.js";
import { brushKeys, painter, rotate } from "./painter.js";
import { pause } from "./replay.js";
import { replayTab, turnPlaced } from "./replay_tab.js";
import { bothView, helpView, textView } from "./text.js";
import { scorePanel } from "./score.js";
import { download, draftOffer, footer, strip, togglePanel, toolbar } from "./toolbar.js";

const TYPING_PAUSE_MS = 400;
const TABS = {
  paint: ["Paint", painter],
  replay: ["Replay", replayTab],
  text: ["Text", textView],
  changes: ["Changes", changesView],
  help: ["Help", helpView],
};

class Editor extends App {
  ui = { tab: "paint", brush: "#", cursor: [4, 4] };

  send(action, buffers) {
    this.flush();
    super.send(action, buffers);
  }

  perform(steps, tab) {
    pause(this);
    steps.forEach((step) => this.send(step));
    this.set({ tab, placing: null });
  }

  // The properties of a field that edits `value`. Typing is sent after a pause, before the next action, or
  // as the page closes. Meanwhile the user's own spelling stays: Python's tidy one would move the caret.
  typedField(key, value, ...action) {
    const { typed } = this;
    const isTyping = typed?.described.key === key && (typed === document.activeElement || this.postponed || !this.caughtUp);
    if (!isTyping && typed?.described.key === key) this.typed = null;
    const oninput = ({ target }) => {
      clearTimeout(this.timer);
      this.typed = target;
      this.postponed = () => this.act(...action, target.value);
      this.timer = setTimeout(() => this.flush(), TYPING_PAUSE_MS);
    };
    return { key, value: isTyping ? typed.value : value, oninput, onblur: () => (this.flush(), this.redraw()) };
  }

  flush() {
    const task = this.postponed;
    this.postponed = null;
    task?.();
  }

  draw() {
    const { root } = this;
    const focused = root.contains(document.activeElement) && document.activeElement;
    const selection = `${this.document.piece} ${this.document.rank}`;
    const version = this.play.history.findIndex((entry) => entry.current);
    this.ui.both &&= Boolean(this.document.question);
    root.style = pieceColour(this, this.document.piece);
    super.draw();
    const card = root.querySelector(".pl-card[aria-selected=true]");
    if (card && selection !== this.selection) reveal(card);
    if (version >= 0 && version !== this.version) reveal(root.querySelector(".pl-version[aria-current=true]").parentNode);
    if (focused && focused.role === "option" && !this.ui.dropAt) (card ?? root).focus({ preventScroll: true });
    Object.assign(this, { selection, version });
  }
}

// Scrolls the item's own list, and not the notebook, as scrollIntoView would.
function reveal(item) {
  const [list, own] = [item.parentNode, item].map((node) => node.getBoundingClientRect());
  const beyond = (start, end) => Math.min(0, own[start] - list[start]) + Math.max(0, own[end] - list[end]);
  item.parentNode.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
}

function view(app) {
  const { retired, fault } = app.document;
  const tab = ([name, [label]]) =>
    h(
      "button.tab",
      { role: "tab", is: { alarm: name === "text" && fault }, "aria-selected": app.ui.tab === name, onclick: () => app.perform([], name) },
      name === "text" && fault ? "Text (has an error)" : label,
    );
  const work = h(
    "div.work",
    {},
    pieceTabs(app),
    patternCards(app),
    h("div.tab-row", {}, h("div.tabs", { role: "tablist" }, Object.entries(TABS).map(tab)), addButtons(app)),
    h("div.stage", { role: "tabpanel" }, app.ui.both ? bothView(app) : TABS[app.ui.tab][1](app)),
  );
  return [
    retired ? h("div.strip.alarm", {}, "A newer editor has taken over this one's draft.") : "",
    h("div.frame", { inert: retired }, draftOffer(app), toolbar(app), strip(app), h("div.body", {}, work, scorePanel(app)), footer(app)),
  ];
}

function shortcuts(app) {
  const acts = (...action) => () => app.act(...action);
  return {
    ...Object.fromEntries(Object.keys(app.constants.pieces).map((name) => [name.toLowerCase(), acts("select", name)])),
    ...brushKeys(app),
    "[": acts("step", -1),
    "]": acts("step", 1),
    "{": acts("reorder", -1),
    "}": acts("reorder", 1),
    r: () => (app.ui.placing ? turnPlaced(app) : rotate(app)),
    n: acts("add"),
    d: acts("duplicate"),
    m: acts("mirror"),
    e: acts("toggle", "off"),
    w: acts("toggle", "nowalls"),
    f: acts("toggle", "nofloor"),
    delete: acts("delete"),
    backspace: acts("delete"),
    escape: () => app.set({ placing: null, panel: null }),
    "ctrl+z": acts("undo"),
    "ctrl+shift+z": acts("redo"),
    "ctrl+y": acts("redo"),
    "ctrl+s": () => togglePanel(app, "save"),
  };
}

// What the editor does for this key press, if anything.
function shortcutFor(app, event) {
  const control = (event.ctrlKey || event.metaKey) && !event.altKey; // both together are AltGr
  const key = (control ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "") + latinKey(event);
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=range])");
  if (key === "escape") return app.ui.placing || app.ui.panel ? shortcuts(app).escape : null;
  if ((typing && key !== "ctrl+s") || (event.altKey && /^[a-z]$/.test(key))) return null;
  return shortcuts(app)[key];
}

function onKey(app, event) {
  const shortcut = shortcutFor(app, event);
  if (shortcut) event.preventDefault();
  shortcut?.();
}

function render({ model, el }) {
  const app = new Editor(model, "pl-editor", view, ["document", "play", "score"]);
  app.root.onkeydown = (event) => void onKey(app, event);
  const flush = () => app.flush();
  const flushOnEnter = (event) => event.key === "Enter" && flush(); // it may run the cell again
  window.addEventListener("keydown", flushOnEnter, { capture: true });
  const receive = (file) => download(app, file);
  window.addEventListener("beforeunload", flush);
  model.on("msg:custom", receive);
  const unmount = app.mount(el, (event) => shortcutFor(app, event));
  return () => {
    unmount();
    window.removeEventListener("keydown", flushOnEnter, { capture: true });
    window.removeEventListener("beforeunload", flush);
    model.off("msg:custom", receive);
  };
}

export default { render };
