// The Changes tab: how a version in the history, or the last edit, differs from what came before.

import { count, h } from "./dom.js";
import { pieceColour, thumbnail } from "./cells.js";

export function changesView(app) {
  const { changes } = app.play;
  if (!changes) return h("div.blank", "Nothing has been edited yet.");
  const { title, summary, entries, more } = changes;
  return h(
    "div.changes",
    { role: "region", "aria-label": "Changes", tabindex: 0 },
    h("p", h("b", title), ` · ${summary}`),
    h("div.change-list", entries.map((entry) => changeCard(app, entry))),
    more > 0 && h("p.aside", `And ${count(more)} more: tetromino.diff lists them all.`),
  );
}

function changeCard(app, { kind, piece, text, patterns }) {
  const art = ({ picture, off }, index) => [
    index > 0 && "→",
    h("span.art", { is: { faded: off }, title: picture }, thumbnail(picture, 50, 11)),
  ];
  return h(
    `div.change.${kind}`,
    { style: pieceColour(app, piece) },
    h("div.row", patterns.flatMap(art)),
    h("small", text),
  );
}
