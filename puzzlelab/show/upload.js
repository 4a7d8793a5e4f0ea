// The browser's half of `Upload`, in controls.py.

function render({ model, el }) {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  chooser.onchange = async () => {
    for (const file of chooser.files) model.send(file.name, undefined, [await file.arrayBuffer()]);
    chooser.value = ""; // or the same file again would be no change
  };
  const button = document.createElement("button");
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.textContent = model.get("description");
  button.onclick = () => chooser.click();
  el.append(button);
}

export default { render };
