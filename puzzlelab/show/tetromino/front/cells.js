// Cells as SVG, one unit square each, with y growing downwards. The marks are those of programs/svg.py:
// "#" is a grey block, and ".", "?" and "o" look as they are typed.

import { h } from "./dom.js";

export const pieceColour = (app, piece) => `--pl-piece:${app.constants.pieces[piece].colour}`;

export function mark(kind, x, y) {
  const block = (name) => h(`rect.${name}`, { x: x + 0.04, y: y + 0.04, width: 0.92, height: 0.92, rx: 0.12 });
  const disc = (name, r) => h(`circle.${name}`, { cx: x + 0.5, cy: y + 0.5, r });
  if (kind === "o") return h("g", {}, block("piece"), disc("stud", 0.18));
  if (kind === ".") return h("g", {}, block("empty"), disc("empty-dot", 0.11));
  if (kind === "#") return block("filled");
  return h("path.any", { d: `M${x + 0.36} ${y + 0.36}a.14 .14 0 1 1 .21 .12q-.07 .04-.07 .11m0 .17v.01` });
}

// The [x, y, kind] of each cell of a picture such as "ooo/#o#".
export const cellsOf = (picture) => picture.split("/").flatMap((row, y) => [...row].map((kind, x) => [x, y, kind]));

export function bounds(cells) {
  const [xs, ys] = [0, 1].map((axis) => cells.map((cell) => cell[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left + 1, height: Math.max(...ys) - top + 1 };
}

// A picture, with cells of at most `scale` pixels, that fits in a square of `side` pixels.
export function thumbnail(picture, side, scale, { anything = true } = {}) {
  const cells = cellsOf(picture);
  const { width, height } = bounds(cells);
  const size = Math.min(scale, side / Math.max(width, height));
  const marks = cells.filter((cell) => anything || cell[2] !== "?").map(([x, y, kind]) => mark(kind, x, y));
  const frame = { viewBox: `0 0 ${width} ${height}`, width: width * size, height: height * size };
  return h("svg", { ...frame, "aria-hidden": true }, marks);
}

// The path round a group of cells.
export function outline(cells) {
  const has = (x, y) => cells.some((cell) => cell[0] === x && cell[1] === y);
  const edges = ([x, y]) => [
    has(x, y - 1) ? "" : `M${x} ${y}h1`,
    has(x, y + 1) ? "" : `M${x} ${y + 1}h1`,
    has(x - 1, y) ? "" : `M${x} ${y}v1`,
    has(x + 1, y) ? "" : `M${x + 1} ${y}v1`,
  ];
  return cells.flatMap(edges).join("");
}

// The cell of an SVG that a pointer event is over.
export function cellAt(event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
  return [Math.floor(point.x), Math.floor(point.y)];
}
