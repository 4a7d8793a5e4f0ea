// Cells as SVG, one unit square each, with y growing downwards. The marks are those of programs/svg.py:
// "#" is a grey block, and ".", "?" and "o" look as they are typed.

import { h } from "./dom.js";

export const pieceColour = (app, piece) => `--pl-piece:${app.constants.pieces[piece].colour}`;

const block = (name) => h(`rect.${name}`, { x: 0.04, y: 0.04, width: 0.92, height: 0.92, rx: 0.12 });
const disc = (name, r) => h(`circle.${name}`, { cx: 0.5, cy: 0.5, r });
const MARKS = {
  o: [block("piece"), disc("stud", 0.18)],
  ".": [block("empty"), disc("empty-dot", 0.11)],
  "#": block("filled"),
  "?": h("path.any", { d: "M.36 .36a.14 .14 0 1 1 .21 .12q-.07 .04-.07 .11m0 .17v.01" }),
  cursor: block("cursor"),
};

export const mark = ([x, y, kind]) => h("g", { transform: `translate(${x} ${y})` }, MARKS[kind]);

// The [x, y, kind] of each cell of a picture such as "ooo/#o#".
export const cellsOf = (picture) => picture.split("/").flatMap((row, y) => [...row].map((kind, x) => [x, y, kind]));

export function bounds(cells) {
  const [xs, ys] = [0, 1].map((axis) => cells.map((cell) => cell[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left + 1, height: Math.max(...ys) - top + 1 };
}

// A picture, with cells of at most `scale` pixels, that fits in a square of `side` pixels.
export function thumbnail(picture, side, scale = side) {
  const cells = cellsOf(picture);
  const { width, height } = bounds(cells);
  const size = Math.min(scale, side / Math.max(width, height));
  return h("svg", { viewBox: `0 0 ${width} ${height}`, width: width * size, height: height * size, "aria-hidden": true }, cells.map(mark));
}

// The path round a group of cells: the sides that no two of them share.
export function outline(cells) {
  const sides = cells.flatMap(([x, y]) => [`M${x} ${y}h1`, `M${x} ${y + 1}h1`, `M${x} ${y}v1`, `M${x + 1} ${y}v1`]);
  return sides.filter((side) => sides.indexOf(side) === sides.lastIndexOf(side)).join("");
}

// The cell of an SVG that a pointer event is over.
export function cellAt(event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
  return [Math.floor(point.x), Math.floor(point.y)];
}
