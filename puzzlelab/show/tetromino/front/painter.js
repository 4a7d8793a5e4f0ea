// The Paint tab. Strokes are drawn here at once, and sent to Python when they end.

import { ARROWS, button, clamp, h, isPress, percent, plural, sum } from "./dom.js";
import { cellAt, mark, thumbnail } from "./cells.js";
import { Canvas } from "./canvas.js";

const BRUSHES = [
  ["#", "Filled", "1", "must be filled: a block, the floor or a wall"],
  [".", "Empty", "2", "must be empty"],
  ["?", "Any", "3", "does not matter. The right mouse button paints this too"],
];

export function painter(app) {
  const { piece, rank, patterns } = app.document;
  const pattern = patterns[rank];
  if (!pattern) {
    const add = button(`Add a pattern for ${piece}`, () => app.act("add"), { icon: "plus", is: { primary: true } });
    return h("div.blank", {}, h("p", {}, `${piece} has no pattern, so it always falls unturned by the left wall.`), add);
  }
  followDocument(app, pattern);
  return h("div.pane", { key: "paint" }, canvasView(app), h("div.tools", {}, patternTools(app, pattern)));
}

// Takes Python's picture, unless it is older than the strokes made here.
function followDocument(app, { picture }) {
  const { ui, document } = app;
  const place = [document.piece, document.rank];
  if (ui.canvas && (ui.drag || !app.caughtUp)) return;
  if (ui.canvas?.picture !== picture) ui.canvas = new Canvas(app.constants.limits.canvas, picture);
  ui.painting = place;
}

// While any other action is unanswered, the canvas may show a pattern that has moved or gone.
const canPaint = (app) => app.ui.tab === "paint" && app.document.patterns.length > 0 && (app.caughtUp || app.lastAction === "paint");
const sendPicture = (app) => app.act("paint", ...app.ui.painting, app.ui.canvas.picture);

function editCanvas(app, change) {
  if (!canPaint(app)) return;
  change(app.ui.canvas);
  sendPicture(app);
}

export const rotate = (app) => editCanvas(app, (canvas) => canvas.rotate());

function canvasView(app) {
  const { canvas, cursor, drag } = app.ui;
  const lines = Array.from({ length: canvas.side - 1 }, (_, at) => `M${at + 1} 0v${canvas.side}M0 ${at + 1}h${canvas.side}`);
  const handlers = {
    onpointerdown: (event) => startDrag(app, event),
    onpointermove: (event) => continueDrag(app, cellAt(event)),
    onlostpointercapture: () => ((app.ui.drag = null), sendPicture(app)),
    oncontextmenu: (event) => (event.preventDefault(), event.stopPropagation()),
    onkeydown: (event) => canvasKeys(app, event),
  };
  const label = `Pattern ${canvas.picture}. Arrows move the cursor, Space paints, Shift and arrows move the piece.`;
  return h(
    "svg.canvas",
    { is: { grabbing: drag?.kind === "o" }, viewBox: `0 0 ${canvas.side} ${canvas.side}`, tabindex: 0, role: "application", "aria-label": label, ...handlers },
    h("path.grid", { d: lines.join("") }),
    h("g", {}, canvas.cells.map(([x, y, kind]) => mark(kind, x, y))),
    h("rect.cursor", { x: cursor[0] + 0.03, y: cursor[1] + 0.03, width: 0.94, height: 0.94, rx: 0.12 }),
  );
}

// Painting a cell with what it already is clears it, so one brush can both add and remove.
const inkFor = (under, brush) => (under === brush ? "?" : brush);

function startDrag(app, event) {
  if (!canPaint(app)) return;
  const at = cellAt(event);
  const under = app.ui.canvas.kindAt(...at);
  event.currentTarget.setPointerCapture(event.pointerId);
  app.ui.drag = { at, kind: under === "o" ? "o" : event.button ? "?" : inkFor(under, app.ui.brush) };
  continueDrag(app, at);
}

function continueDrag(app, at) {
  const { canvas, drag } = app.ui;
  if (drag?.kind === "o") {
    const [right, down] = canvas.move(at[0] - drag.at[0], at[1] - drag.at[1]);
    drag.at = [drag.at[0] + right, drag.at[1] + down];
  } else if (drag) {
    canvas.stroke(drag.at, at, drag.kind);
    drag.at = at;
  }
  app.set({ cursor: at.map((value) => clamp(value, 0, canvas.side - 1)) });
}

function canvasKeys(app, event) {
  const { canvas, cursor, brush } = app.ui;
  const step = ARROWS[event.key];
  if (step && event.shiftKey) editCanvas(app, () => canvas.move(...step));
  else if (step) continueDrag(app, [cursor[0] + step[0], cursor[1] + step[1]]);
  else if (isPress(event)) editCanvas(app, () => canvas.stroke(cursor, cursor, inkFor(canvas.kindAt(...cursor), brush)));
  else return;
  event.preventDefault();
}

export const brushKeys = (app) => Object.fromEntries(BRUSHES.map(([brush, , key]) => [key, () => app.set({ brush })]));

function patternTools(app, pattern) {
  const { piece, rank, patterns } = app.document;
  const brush = ([kind, name, key, meaning]) =>
    h(
      "button.button",
      { "aria-pressed": app.ui.brush === kind, title: `Paint a cell that ${meaning} (${key})`, onclick: () => app.set({ brush: kind }) },
      thumbnail(kind, 15, 15),
      name,
    );
  const flag = (label, name, title) =>
    h("label.check", { title }, h("input", { type: "checkbox", checked: !pattern[name], onchange: () => app.act("toggle", name) }), label);
  const shift = (step, name, icon) =>
    button("", () => app.act("reorder", step), { icon, name, disabled: !patterns[rank + step] });
  return [
    h(
      "div.row",
      {},
      h("b.name", {}, `${piece} ${rank + 1}`),
      h("input.comment", {
        ...app.typedField(`${piece} ${rank}`, pattern.comment, "describe", piece, rank),
        title: pattern.comment,
        placeholder: "What is this pattern for?",
        "aria-label": "Comment",
      }),
    ),
    h("div.row", {}, h("span.label", {}, "Brush"), h("div.group", {}, BRUSHES.map(brush))),
    h(
      "div.row",
      {},
      h("span.label", {}, "Piece"),
      button("Rotate", () => rotate(app), { icon: "rotate", title: "Turn the piece clockwise (R)" }),
      h("span.aside", {}, "Drag it to move it"),
    ),
    h(
      "div.row",
      {},
      h("span.label", {}, "Order"),
      h("div.group", {}, shift(-1, "Try it earlier", "left"), shift(1, "Try it later", "right")),
      h("span.aside", {}, "The first match is used"),
    ),
    h(
      "div.row",
      {},
      flag("Switched on", "off", "A pattern that is off is kept, but not used (E)"),
      flag("Walls count as filled", "nowalls", "May a filled cell of the picture lie in a side wall? (W)"),
      flag("Floor counts as filled", "nofloor", "May a filled cell of the picture lie in the floor? (F)"),
    ),
    h(
      "div.row",
      {},
      button("Duplicate", () => app.act("duplicate"), { icon: "copy", title: "Put a copy before this pattern (D)" }),
      button("Mirror", () => app.act("mirror"), { icon: "mirror", title: `Add the mirror image to ${app.constants.pieces[piece].mirror} (M)` }),
      button("", () => app.act("delete"), { icon: "bin", name: "Delete" }),
    ),
    patternNote(app, pattern),
  ];
}

function patternNote(app, pattern) {
  const { piece, rank, rules } = app.document;
  const usage = app.play.usage?.[piece];
  const [used, holes] = [usage?.used[rank], usage?.holes[rank]];
  const note = (text, is = {}) => h("p.remark", { is: { stale: app.play.stale && !pattern.doubt, ...is } }, text);
  if (pattern.doubt) return note(pattern.doubt, { alarm: true });
  if (pattern.off) return note("This pattern is off: it is kept, but not used.");
  if (!rules.pieces.includes(piece)) return note(`${piece} is not dealt under these rules.`);
  if (used === undefined) return note("");
  const moves = sum(usage.used) + usage.unmatched;
  if (!used) return note(`Not used for any of ${plural(moves, "piece")}: an earlier pattern matches first, or it fits nowhere.`);
  const see = h("button.link", { onclick: () => app.perform([["hole"]], "replay") }, "See one");
  const words = app.play.worth[piece]?.[rank]?.words;
  const worth = words ? [h("br", {}), words] : [];
  const harm = holes ? [h("i.holes.key", {}), ` ${percent(holes / used)} of those leave a hole. `, see] : ["None leaves a hole."];
  return note([h("i.use.key", {}), ` Places ${percent(used / moves)} of ${piece} pieces.`, h("br", {}), ...harm, ...worth]);
}
