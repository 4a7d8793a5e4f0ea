// The browser's half of controls.py. The classes are ipywidgets', so it looks like its neighbours.

import { isEnter } from "./keys.js";

const TYPING = "typing"; // a ticket that the kernel never answers

export function render({ model, el }) {
  const kind = model.get("kind");
  const label = document.createElement("label");
  const input = document.createElement(kind === "menu" ? "select" : "input");
  const readout = document.createElement("output");
  const [holder, held] = [kind === "range" ? readout : input, kind === "checkbox" ? "checked" : "value"];
  input.setAttribute("type", kind);
  input.placeholder = model.get("placeholder");
  label.textContent = model.get("description");
  label.className = "widget-label";
  label.htmlFor = input.id = `pl-${Math.random()}`;
  el.classList.add("jupyter-widgets", "widget-inline-hbox", "pl-control");
  el.classList.add(kind === "menu" ? "widget-dropdown" : "widget-text");
  el.append(label, input);
  if (kind === "range") el.append(readout);

  // Until the kernel has answered this ticket, whatever it says is older than what the user did.
  let awaited;
  const send = (enter) => {
    awaited = Math.random();
    model.send([holder[held], enter, awaited]);
  };
  const show = () => {
    if (awaited && awaited !== model.get("answered")) return;
    awaited = null;
    const [options, value] = [model.get("options"), model.get("value")];
    if (kind === "menu") input.replaceChildren(...options.map((name) => new Option(name, name)));
    if (kind === "range") Object.assign(input, { max: options.length - 1, value: options.indexOf(value) });
    if (holder[held] !== value) holder[held] = value; // which would end an input method's word
  };
  input.oninput = () => {
    if (kind === "range") readout.value = model.get("options")[input.value];
    awaited = TYPING;
    if (model.get("live")) send(false);
  };
  input.onchange = input.onblur = () => {
    if (awaited === TYPING) send(false);
  };
  input.onkeydown = (event) => {
    if (isEnter(event)) send(true);
  };
  model.on("change", show);
  show();
}
