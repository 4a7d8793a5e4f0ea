// The strips above and below the work: rules, undo, files, the hint and messages.

import { button, count, h, icon, isPress, plural, stepper } from "./dom.js";
import { waitingStrip } from "./app.js";
import { pieceColour } from "./cells.js";

export function toolbar(app) {
  const { rules, challenge, undo, redo } = app.document;
  const { challenges, limits, pieces } = app.constants;
  const side = (name) => stepper(`Field ${name}`, rules[name], limits[name], (value) => app.act("rules", { [name]: value }));
  const deal = (piece) => {
    const dealt = rules.pieces.includes(piece);
    const props = { style: pieceColour(app, piece), "aria-pressed": dealt, "aria-label": `Deal ${piece}`, title: `${piece} is ${dealt ? "" : "not "}dealt` };
    const onclick = () => app.act("rules", { pieces: dealt ? rules.pieces.replace(piece, "") : rules.pieces + piece });
    return h("button.button.deal", { ...props, disabled: rules.pieces === piece, onclick }, piece);
  };
  const option = (label, name, [off, on], title) =>
    h("label.check", { title }, h("input", { type: "checkbox", checked: rules[name] === on, onchange: ({ target }) => app.act("rules", { [name]: target.checked ? on : off }) }), label);
  const opener = (label, panel) => button(label, () => togglePanel(app, panel), { "aria-expanded": app.ui.panel === panel });
  return h(
    "div.toolbar",
    {},
    h(
      "select",
      { "aria-label": "Challenge", value: challenge, onchange: ({ target }) => app.act("challenge", target.value) },
      h("option", { value: "" }, challenge ? "Free play" : "Take a challenge…"),
      Object.entries(challenges).map(([name, lines]) => h("option", { value: name }, `${name.split(":")[0]}: ${count(lines)} lines`)),
    ),
    h("span.row", {}, h("span.aside", {}, "Field"), side("width"), "×", side("height")),
    h("span.row", {}, h("span.aside", {}, "Deal"), h("div.group", {}, Object.keys(pieces).map(deal))),
    h(
      "span.row",
      {},
      option("Bag", "dealer", ["independent", "bag"], "Deal each piece once, in a random order, and then start again"),
      option("Preview", "preview", [0, 1], "Show the next piece in the replay. A program never sees it"),
    ),
    h(
      "span.row.end",
      {},
      h(
        "div.group",
        {},
        button("", () => app.act("undo"), { icon: "undo", name: "Undo", title: `Undo: ${undo ?? "nothing"} (Ctrl+Z)`, disabled: !undo }),
        button("", () => app.act("redo"), { icon: "redo", name: "Redo", title: `Redo: ${redo ?? "nothing"} (Ctrl+Y)`, disabled: !redo }),
      ),
      h("div.group", {}, opener("Open…", "open"), opener("Save…", "save")),
    ),
  );
}

export function togglePanel(app, panel) {
  app.set({ panel: app.ui.panel === panel ? null : panel, askedPath: null });
  if (app.message.text || app.document.question) app.act("dismiss");
  app.focus(".pl-path");
}

// One strip shows the file controls, a message or the hint, so that nothing below it moves.
export function strip(app) {
  if (app.ignored) return waitingStrip();
  if (app.ui.panel) return filePanel(app);
  const { text, failed } = app.message;
  if (text) {
    const inspect = () => app.perform([["inspect", null]], "changes");
    const see = text.startsWith("The search found") && button("See what changed", inspect);
    const close = button("", () => app.act("dismiss"), { icon: "close", name: "Dismiss", is: { end: true } });
    return h("div.strip.message", { is: { alarm: failed }, role: failed ? "alert" : "status" }, h("span", {}, text), see, close);
  }
  const { hint, stale_hint: stale } = app.play;
  const follow = () => stale || !app.caughtUp || app.perform(hint.steps, hint.tab);
  return h(
    "div.strip.hint",
    {},
    icon("bulb"),
    hint && h("span", {}, h("b", {}, "Try this: "), hint.text),
    hint && button(hint.button, follow, { is: { primary: true }, "aria-disabled": stale }),
  );
}

// The panel closes once Python has done as asked.
function submitFile(app, action, buffers) {
  app.send(action, buffers);
  app.whenCaughtUp(() => app.message.failed || app.document.question || app.set({ panel: null }));
}

function filePanel(app) {
  const { question, path } = app.document;
  const saving = app.ui.panel === "save";
  const close = button("", () => app.set({ panel: null }), { icon: "close", name: "Close", is: { end: true } });
  const typedPath = () => app.root.querySelector(".pl-path").value;
  const submit = () => {
    app.ui.askedPath = typedPath(); // a question takes the field away, and Cancel brings it back
    submitFile(app, [app.ui.panel, typedPath()]);
  };
  if (question && saving) return questionPanel(app, question);
  const field = h("input.path.heir", {
    key: app.ui.panel,
    "aria-label": "File path",
    value: saving ? (app.ui.askedPath ?? path) : "",
    placeholder: saving ? "A path; .json saves for Tile Machine" : "The path of a program",
    onkeydown: (event) => event.key === "Enter" && isPress(event) && submit(),
  });
  const others = saving
    ? [button("Download", () => (app.set({ downloading: true }), submitFile(app, ["download", typedPath()])))]
    : [
        button("Upload…", () => app.root.querySelector(".pl-upload").click()),
        h("input.upload", { type: "file", hidden: true, onchange: ({ target }) => upload(app, target) }),
        h("div.group", {}, app.constants.shipped.map((name) => button(name, () => submitFile(app, ["open", name]), { title: "A shipped program" }))),
      ];
  const go = button(saving ? "Save" : "Open", submit, { is: { primary: true } });
  const fault = app.message.failed && h("span.file-fault", { role: "alert" }, app.message.text);
  return h("div.strip.files", {}, field, go, h("span.aside", {}, "or"), others, close, fault);
}

function questionPanel(app, { path, words, text }) {
  return h(
    "div.strip.files.alarm",
    { role: "alert", key: "question" },
    h("span", {}, h("b", {}, path), ` ${words} Replace it with this program?`),
    button("Replace it", () => submitFile(app, ["save", path, true]), { is: { primary: true } }),
    text !== null && button("See both", () => app.set({ both: !app.ui.both }), { "aria-pressed": Boolean(app.ui.both) }),
    button("Cancel", () => app.act("dismiss"), { is: { heir: true } }),
  );
}

async function upload(app, input) {
  const [file] = input.files;
  // One byte past the limit is enough for Python to refuse the file by name.
  if (file) submitFile(app, ["upload", file.name], [await file.slice(0, app.constants.limits.bytes + 1).arrayBuffer()]);
  input.value = "";
}

// Every view of the editor is sent the file, and only the one that asked takes it.
export function download(app, { name, text }) {
  if (!app.ui.downloading) return;
  app.ui.downloading = false;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function draftOffer(app) {
  const { offer } = app.document;
  if (!offer || offer.name === app.ui.declined) return "";
  return h(
    "div.strip.offer",
    {},
    h("span", {}, `There is an earlier draft, of ${plural(offer.patterns, "pattern")}: drafts/${offer.name}`),
    button("Open the draft", () => app.act("take_draft", offer.name)),
    button("", () => app.set({ declined: offer.name }), { icon: "close", name: "Not now", is: { end: true } }),
  );
}

export function footer(app) {
  const { draft } = app.document;
  return h(
    "div.footer",
    {},
    h("span.draft", { is: { alarm: draft.failed } }, draft.note),
    button("Reset", () => app.act("reset"), { title: "Go back to the loaded program, and drop the draft", is: { end: true } }),
  );
}
