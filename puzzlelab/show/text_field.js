// The browser's half of field.py. The classes are ipywidgets', so it looks like its neighbours.

function render({ model, el }) {
  const label = Object.assign(document.createElement("label"), { className: "widget-label" });
  const input = Object.assign(document.createElement("input"), { className: "widget-input" });
  label.htmlFor = input.id = `pl-field-${Math.random().toString(36).slice(2)}`;
  el.classList.add("jupyter-widgets", "widget-inline-hbox", "widget-text");
  el.append(label, input);

  const send = (enter) => {
    model.set("value", input.value); // for other views; save_changes() would be held back
    model.send({ text: input.value, enter });
  };
  input.addEventListener(model.get("live") ? "input" : "change", () => send(false));
  input.addEventListener("keydown", (event) => {
    const modified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === "Enter" && !modified && !event.isComposing) send(true);
  });

  const follow = (name, show) => {
    const update = () => show(model.get(name));
    model.on(`change:${name}`, update);
    update();
  };
  follow("input_type", (type) => (input.type = type));
  follow("description", (text) => (label.textContent = text));
  follow("description_width", (width) => (label.style.width = width));
  follow("placeholder", (text) => (input.placeholder = text));
  follow("value", (text) => {
    if (input.value !== text) input.value = text;
  });
}

export default { render };
