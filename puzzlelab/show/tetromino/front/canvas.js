// The square that a pattern is painted on. The piece floats over the paint, so moving it erases nothing.

import { clamp } from "./dom.js";
import { bounds, cellsOf } from "./cells.js";

export class Canvas {
  paint = {}; // by "x,y"
  piece = [];

  constructor(side, picture) {
    const cells = cellsOf(picture);
    const { width, height } = bounds(cells);
    this.side = side;
    for (const [x, y, kind] of cells) {
      const cell = [x + ((side - width) >> 1), y + ((side - height + 1) >> 1)];
      if (kind === "o") this.piece.push(cell);
      else this.paint[cell] = kind;
    }
  }

  copy() {
    return Object.assign(Object.create(Canvas.prototype), structuredClone(this));
  }

  kindAt(cell) {
    return this.piece.map(String).includes(String(cell)) ? "o" : (this.paint[cell] ?? "?");
  }

  get cells() {
    const line = [...Array(this.side).keys()];
    return line.flatMap((y) => line.map((x) => [x, y, this.kindAt([x, y])]));
  }

  // The picture without its borders of "?", as Python writes it.
  get picture() {
    const { left, top, width, height } = bounds(this.cells.filter((cell) => cell[2] !== "?"));
    const row = (y) => Array.from({ length: width }, (_, x) => this.kindAt([left + x, top + y])).join("");
    return Array.from({ length: height }, (_, y) => row(y)).join("/");
  }

  // A drag through the cells of `path` moves the piece if it starts there, and otherwise paints. Painting a
  // cell with what it already is clears it, so one brush can both add and remove.
  drag({ path, brush }) {
    const [start, end] = [path[0], path.at(-1)];
    const under = this.kindAt(start);
    if (under === "o") this.move(end[0] - start[0], end[1] - start[1]);
    else path.forEach((cell, at) => this.stroke(path[at - 1] ?? cell, cell, under === brush ? "?" : brush));
  }

  // Paints every cell from one to another, so that a fast drag leaves no gaps.
  stroke([x0, y0], [x1, y1], kind) {
    const steps = Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0), 1);
    for (let step = 0; step <= steps; step++) {
      const cell = [x0 + ((x1 - x0) * step) / steps, y0 + ((y1 - y0) * step) / steps].map(Math.round);
      if (this.kindAt(cell) !== "o") this.paint[cell] = kind;
    }
  }

  // Moves the piece as far that way as the canvas allows.
  move(right, down) {
    const { left, top, width, height } = bounds(this.piece);
    this.piece = this.piece.map(([x, y]) => [x + clamp(right, -left, this.side - width - left), y + clamp(down, -top, this.side - height - top)]);
  }

  // A quarter turn clockwise. The piece stays on the row that it stood on, and four turns bring it back.
  rotate() {
    const { left, top, width, height } = bounds(this.piece);
    const shift = Math.trunc((width - height) / 2);
    this.piece = this.piece.map(([x, y]) => [left + shift + height - 1 - (y - top), top + height - width + (x - left)]);
    this.move(0, 0);
  }
}
