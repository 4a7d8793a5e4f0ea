// The editor's front end. Python owns the program and publishes it; this side keeps only what is
// under the user's hand (`ui`), and sends actions back.

import { guardKeys } from "../../../keys.js";
import { h, latinKey, patch } from "./dom.js";
import { changesView } from "./changes.js";
import { addButtons, patternCards, pieceColour, pieceTabs } from "./patterns.js";
import { brushKeys, painter, rotate } from "./painter.js";
import { pause, replay, turnPlaced } from "./replay.js";
import { bothView, helpView, textView } from "./text.js";
import { scorePanel } from "./score.js";
import { download, draftOffer, footer, strip, togglePanel, toolbar } from "./toolbar.js";

const PUBLISHED = ["constants", "document", "play", "score", "frame", "message"];
const PATIENCE_MS = 2000;
const TYPING_PAUSE_MS = 400;
const TABS = {
  paint: ["Paint", painter],
  replay: ["Replay", replay],
  text: ["Text", textView],
  changes: ["Changes", changesView],
  help: ["Help", helpView],
};

class App {
  ui = { tab: "paint", brush: "#", cursor: [4, 4] };

  constructor(model, root) {
    Object.assign(this, { model, root });
    for (const name of PUBLISHED) Object.defineProperty(this, name, { get: () => model.get(`_${name}`) });
    this.sent = this.document.acted;
  }

  // Has Python answered every action sent from here?
  get caughtUp() {
    return this.document.acted >= this.sent;
  }

  // A running cell, or a kernel that has gone, leaves actions unanswered.
  get ignored() {
    return !this.caughtUp && Date.now() - this.lastHeard > PATIENCE_MS;
  }

  send(action, buffers) {
    this.flush();
    if (this.caughtUp) this.lastHeard = Date.now();
    setTimeout(() => this.redraw(), PATIENCE_MS + 50);
    this.lastAction = action[0];
    this.sent = Math.max(this.sent, this.document.acted) + 1;
    this.model.send(action, undefined, buffers);
    this.redraw();
  }

  act(...action) {
    this.send(action);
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

  // Of the tasks given while Python is busy, only the last is done.
  whenCaughtUp(task) {
    this.waiting = this.caughtUp ? void task() : task;
  }

  set(changes) {
    Object.assign(this.ui, changes);
    this.redraw();
  }

  // At once, so that the next key is not taken for a shortcut.
  focus(selector) {
    this.draw();
    const node = this.root.querySelector(selector);
    node?.focus({ preventScroll: true });
    node?.select?.();
  }

  redraw() {
    this.drawing ??= requestAnimationFrame(() => {
      this.drawing = null;
      this.draw();
    });
  }

  draw() {
    const { root } = this;
    const focused = root.contains(document.activeElement) && document.activeElement;
    const selection = `${this.document.piece} ${this.document.rank}`;
    const version = this.play.history.findIndex((entry) => entry.current);
    if (this.waiting) this.whenCaughtUp(this.waiting);
    this.ui.both &&= Boolean(this.document.question);
    root.style = pieceColour(this, this.document.piece);
    patch(root, view(this));
    const card = root.querySelector(".pl-card[aria-selected=true]");
    if (card && selection !== this.selection) reveal(card);
    if (version >= 0 && version !== this.version) reveal(root.querySelector(".pl-version[aria-current=true]").parentNode);
    // A control that has just gone, or been disabled, would take the keyboard away with it.
    const lost = focused && (!focused.isConnected || focused.disabled) && root;
    const heir = focused && focused.role === "option" && !this.ui.dropAt ? (card ?? root) : lost;
    if (heir) ((lost && root.querySelector(".pl-heir")) || heir).focus({ preventScroll: true });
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
  const root = Object.assign(document.createElement("div"), { className: "pl-editor", tabIndex: -1 });
  const app = new App(model, root);
  const redraw = () => app.redraw();
  const heard = () => (app.lastHeard = Date.now());
  model.on("change:_document", heard);
  root.onkeydown = (event) => void onKey(app, event);
  const unguard = guardKeys(() => root, (event) => shortcutFor(app, event));
  const flush = () => app.flush();
  const flushOnEnter = (event) => event.key === "Enter" && flush(); // it may run the cell again
  window.addEventListener("keydown", flushOnEnter, { capture: true });
  const receive = (file) => download(app, file);
  window.addEventListener("beforeunload", flush);
  model.on("msg:custom", receive);
  for (const name of PUBLISHED) model.on(`change:_${name}`, redraw);
  el.append(root);
  app.draw();
  return () => {
    pause(app);
    unguard();
    window.removeEventListener("keydown", flushOnEnter, { capture: true });
    window.removeEventListener("beforeunload", flush);
    model.off("msg:custom", receive);
    model.off("change:_document", heard);
    for (const name of PUBLISHED) model.off(`change:_${name}`, redraw);
  };
}

export default { render };
