// What the editor and the viewer share. Python owns the state and publishes it; this side keeps only
// what is under the user's hand (`ui`), and sends actions back.

import { guardKeys } from "../../keys.js";
import { h, patch } from "./dom.js";

const PATIENCE_MS = 2000;

export class App {
  ui = {};

  // `view` describes the page. `published` names the model's state beyond that of every front end.
  constructor(model, className, view, published = []) {
    const root = Object.assign(document.createElement("div"), { className: `pl-game ${className}`, tabIndex: -1 });
    Object.assign(this, { model, root, view, published: ["acted", "constants", "frame", "message", ...published] });
    for (const name of this.published) Object.defineProperty(this, name, { get: () => model.get(`_${name}`) });
    this.sent = this.acted;
  }

  // Puts it on the page, and returns the function that undoes this. `claims` is as for guardKeys.
  mount(el, claims) {
    const changed = () => this.redraw();
    const answered = () => {
      this.lastHeard = Date.now();
      // Not left to the next drawing, which a hidden page puts off.
      setTimeout(() => this.goOn());
    };
    const unguard = guardKeys(() => this.root, claims);
    this.model.on("change:_acted", answered);
    for (const name of this.published) this.model.on(`change:_${name}`, changed);
    el.append(this.root);
    this.draw();
    this.goOn();
    return () => {
      clearInterval(this.ui.player);
      unguard();
      this.model.off("change:_acted", answered);
      for (const name of this.published) this.model.off(`change:_${name}`, changed);
    };
  }

  // Has Python answered every action sent from here?
  get caughtUp() {
    return this.acted >= this.sent;
  }

  // A running cell, or a kernel that has gone, leaves actions unanswered.
  get ignored() {
    return !this.caughtUp && Date.now() - this.lastHeard > PATIENCE_MS;
  }

  send(action, buffers) {
    if (this.caughtUp) this.lastHeard = Date.now();
    setTimeout(() => this.redraw(), PATIENCE_MS + 50);
    this.lastAction = action[0];
    this.sent = Math.max(this.sent, this.acted) + 1;
    this.model.send(action, undefined, buffers);
    this.redraw();
  }

  act(...action) {
    this.send(action);
  }

  // Of the tasks given while Python is busy, only the last is done.
  whenCaughtUp(task) {
    this.waiting = this.caughtUp ? void task() : task;
  }

  // The user's task comes before the next stretch of the way to a far move.
  goOn() {
    if (this.waiting) this.whenCaughtUp(this.waiting);
    if (this.caughtUp && this.frame.goal != null && !this.message.failed) this.act("wind");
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
    patch(root, this.view(this));
    // A control that has just gone, or been disabled, would take the keyboard away with it.
    if (focused && (!focused.isConnected || focused.disabled)) (root.querySelector(".pl-heir") ?? root).focus({ preventScroll: true });
  }
}

export const waitingStrip = () => h("div.strip.alarm", { role: "status" }, "Waiting for the kernel. Let the running cell end or, after a restart, run this cell again.");
