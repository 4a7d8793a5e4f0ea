// The square that a pattern is painted on. The piece floats over the paint, so moving it erases nothing.

import { clamp } from "./dom.js";
import { bounds, cellsOf } from "./cells.js";

export class Canvas {
  constructor(side, picture) {
    const cells = cellsOf(picture);
    const { width, height } = bounds(cells);
    const [left, top] = [(side - width) >> 1, (side - height + 1) >> 1];
    this.side = side;
    this.rows = Array.from({ length: side }, () => Array(side).fill("?"));
    this.piece = [];
    for (const [x, y, kind] of cells) {
      if (kind === "o") this.piece.push([x + left, y + top]);
      else this.rows[y + top][x + left] = kind;
    }
  }

  kindAt(x, y) {
    return this.piece.some((cell) => cell[0] === x && cell[1] === y) ? "o" : this.rows[y]?.[x];
  }

  get cells() {
    return this.rows.flatMap((row, y) => row.map((_, x) => [x, y, this.kindAt(x, y)]));
  }

  // The picture without its borders of "?", as Python writes it.
  get picture() {
    const { left, top, width, height } = bounds(this.cells.filter((cell) => cell[2] !== "?"));
    const row = (y) => Array.from({ length: width }, (_, x) => this.kindAt(left + x, top + y)).join("");
    return Array.from({ length: height }, (_, y) => row(y)).join("/");
  }

  // Paints every cell from one to another, so that a fast drag leaves no gaps.
  stroke([x0, y0], [x1, y1], kind) {
    const steps = Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0), 1);
    for (let step = 0; step <= steps; step++) {
      const [x, y] = [Math.round(x0 + ((x1 - x0) * step) / steps), Math.round(y0 + ((y1 - y0) * step) / steps)];
      if ("#.?".includes(this.kindAt(x, y))) this.rows[y][x] = kind;
    }
  }

  // Moves the piece as far that way as the canvas allows, and returns how far that was.
  move(right, down) {
    const { left, top, width, height } = bounds(this.piece);
    right = clamp(right, -left, this.side - width - left);
    down = clamp(down, -top, this.side - height - top);
    this.piece = this.piece.map(([x, y]) => [x + right, y + down]);
    return [right, down];
  }

  // A quarter turn clockwise. The piece stays on the row that it stood on, and four turns bring it back.
  rotate() {
    const { left, top, width, height } = bounds(this.piece);
    const shift = Math.trunc((width - height) / 2);
    this.piece = this.piece.map(([x, y]) => [left + shift + height - 1 - (y - top), top + height - width + (x - left)]);
    this.move(0, 0);
  }
}
