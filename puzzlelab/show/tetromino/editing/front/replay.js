// The Replay tab: one move at a time, the reasons for it, and making a pattern from its board.

import { button, clamp, count, h, isPress, plural } from "./dom.js";
import { bounds, cellAt, mark, outline, thumbnail } from "./cells.js";
import { pieceColour } from "./patterns.js";
import { ARROWS } from "./painter.js";

const PLAY_MS = 220;
const REGION_KINDS = [
  ["chosen", "Where the pattern put the piece"],
  ["matched", "As low as the chosen place: one is drawn at random"],
  ["too high", "It fits, but a lower place does too, or it sticks out of the top"],
  ["obscured", "It fits, but something lies above it"],
];

export function replay(app) {
  const { frame, ui } = app;
  if (!frame.field) return h("div.blank", {}, "The first games are being played…");
  if (ui.placing && !frame.options[ui.placing.option]) ui.placing = null;
  const tools = ui.placing ? placingTools(app) : [transport(app), jumps(app), explanation(app), patternButton(app)];
  return h("div.pane", { key: "replay", style: pieceColour(app, frame.piece) }, board(app), h("div.tools", { key: !ui.placing }, tools));
}

// Only one request is under way at a time, so that a dragged slider can't build a queue.
function seek(app, number, game = app.frame.game) {
  app.whenCaughtUp(() => app.act("seek", game, number));
}

function togglePlay(app) {
  const step = () => {
    if (app.ui.tab !== "replay" || app.frame.number + 1 >= app.frame.moves) pause(app);
    else if (app.caughtUp) seek(app, app.frame.number + 1);
  };
  if (app.ui.player) return pause(app);
  if (app.frame.number + 1 >= app.frame.moves) seek(app, 0);
  app.set({ player: setInterval(step, PLAY_MS) });
}

export function pause(app) {
  clearInterval(app.ui.player);
  app.set({ player: null });
}

function shownAttempt({ frame, ui }) {
  return frame.attempts.find((attempt) => attempt.rank === ui.attempt) ?? frame.attempts.at(-1);
}

function board(app) {
  const { frame, ui } = app;
  const [width, height] = [frame.field[0].length, frame.field.length];
  const flipped = (cells) => cells.map(([x, y]) => [x, height - 1 - y]);
  const piece = flipped(ui.placing ? frame.options[ui.placing.option].cells : frame.cells);
  const top = Math.min(0, bounds(piece).top);
  const regions = ui.placing || ui.player ? [] : (shownAttempt(app)?.regions ?? []);
  const handlers = {
    onpointermove: (event) => ui.placing && aim(app, placed(app).turn, cellAt(event)[0]),
    onclick: () => ui.placing && makePattern(app),
    onkeydown: (event) => boardKeys(app, event),
  };
  const frameProps = { viewBox: `-.1 ${top - 0.1} ${width + 0.2} ${height - top + 0.2}`, style: `aspect-ratio:${width + 0.2}/${height + 0.2}` };
  return h(
    "svg.board",
    { is: { placing: ui.placing }, tabindex: 0, role: "application", "aria-label": "The board. Arrows step, Space plays.", ...frameProps, ...handlers },
    h("rect.field", { width, height, rx: 0.15 }),
    h("g", {}, frame.field.flatMap((row, y) => [...row].flatMap((kind, x) => (kind === "#" ? [mark(kind, x, y)] : [])))),
    h("g", {}, piece.map(([x, y]) => mark("o", x, y))),
    h("g", {}, regions.toReversed().map(({ cells, status }) => regionMark(flipped(cells), status))),
  );
}

const regionMark = (cells, status) => h(`path.region.${status.replace(" ", "-")}`, { d: outline(cells) });

function boardKeys(app, event) {
  const [right, down] = ARROWS[event.key] ?? [];
  const { placing } = app.ui;
  if (right) placing ? slide(app, right) : seek(app, app.frame.number + right);
  else if (down && placing) turnPlaced(app);
  else if (isPress(event)) placing ? makePattern(app) : togglePlay(app);
  else return;
  event.preventDefault();
}

function transport(app) {
  const { game, games, number, moves, score, piece, lines, hole, lost, held } = app.frame;
  const go = (to, name, icon, disabled) => button("", () => (pause(app), seek(app, to)), { name, icon, disabled });
  const events = [lines && `clears ${lines}`, hole && "leaves a hole", lost && "loses the game"].filter(Boolean);
  const scrubbing = app.ui.scrubbing ?? number;
  return h(
    "div.transport",
    {},
    h(
      "div.row",
      {},
      h(
        "div.group",
        {},
        go(number - 1, "Previous move", "left", number === 0),
        button("", () => togglePlay(app), app.ui.player ? { name: "Pause", icon: "pause" } : { name: "Play", icon: "play" }),
        go(number + 1, "Next move", "right", number + 1 === moves),
      ),
      h("input.slider", {
        type: "range",
        "aria-label": "Move",
        max: moves - 1,
        value: scrubbing,
        oninput: ({ target }) => (pause(app), app.set({ scrubbing: Number(target.value) }), seek(app, Number(target.value))),
        onchange: () => app.set({ scrubbing: null }),
      }),
      button("Next game", () => seek(app, 0, (game + 1) % games), { disabled: games === 1 }),
    ),
    h(
      "div.caption",
      {},
      held ? "The board from before the edit. " : `Game ${count(game + 1)}, move ${count(number + 1)} of ${count(moves)}, ${plural(score, "line")}. `,
      events.length > 0 && h("b", {}, `${piece} ${events.join(" and ")}.`),
    ),
  );
}

function jumps(app) {
  const { piece, rank, patterns } = app.document;
  const jump = (label, action, title, disabled) => button(label, () => app.perform([[action]], "replay"), { title, disabled });
  return h(
    "div.row",
    {},
    h("span.aside", {}, "Go to"),
    jump("Shortest game", "shortest", "How the game with the fewest lines ended"),
    jump("No match", "unmatched", "The next move at which no pattern matched"),
    jump(`Hole by ${piece} ${rank + 1}`, "hole", "The next hole that the selected pattern made", !patterns.length),
  );
}

function explanation(app) {
  const { piece, attempts, summary, matched } = app.frame;
  const row = (attempt) => {
    const show = () => app.set({ attempt: attempt.rank });
    const hide = () => app.set({ attempt: null });
    return h(
      "button.attempt",
      {
        "aria-pressed": attempt === shownAttempt(app),
        title: "Point at it to see its places on the board. Click to select it.",
        onpointermove: show,
        onfocus: show,
        onpointerleave: hide,
        onblur: hide,
        onclick: () => app.act("select", piece, attempt.rank),
      },
      h("span.art", {}, thumbnail(attempt.picture, 26, 8)),
      h("span", {}, h("b", {}, `${piece} ${attempt.rank + 1} `), attempt.outcome),
    );
  };
  const key = ([status, title]) =>
    h("span", { title }, h("svg", { viewBox: "-.2 -.2 1.4 1.4", width: 15, height: 15 }, regionMark([[0, 0]], status)), status);
  return h(
    "div.explanation",
    {},
    h("div.attempts", {}, h("div", {}, attempts.map(row), h("p.remark", { is: { alarm: !matched } }, summary))),
    h("div.legend", {}, REGION_KINDS.map(key)),
  );
}

// Making a pattern: the user drops the piece where it should have gone.

const placed = (app) => app.frame.options[app.ui.placing.option];
const middle = ({ cells }) => bounds(cells).left + ((bounds(cells).width - 1) >> 1);

function patternButton(app) {
  const { options, cells } = app.frame;
  const start = () => {
    pause(app);
    app.set({ placing: { option: Math.max(0, options.findIndex((option) => String(option.cells) === String(cells))) } });
    app.focus(".pl-board");
  };
  return h("div.row", {}, button("New pattern from this board", start, { icon: "plus", disabled: !options.length }));
}

function aim(app, turn, x) {
  const distances = app.frame.options.map((option) => (option.turn === turn ? Math.abs(middle(option) - x) : Infinity));
  app.set({ placing: { option: distances.indexOf(Math.min(...distances)) } });
}

function slide(app, step) {
  const option = clamp(app.ui.placing.option + step, 0, app.frame.options.length - 1);
  if (app.frame.options[option].turn === placed(app).turn) app.set({ placing: { option } });
}

export function turnPlaced(app) {
  const next = app.frame.options.find((option) => option.turn > placed(app).turn) ?? app.frame.options[0];
  aim(app, next.turn, middle(placed(app)));
}

function makePattern(app) {
  app.perform([["place", app.ui.placing.option]], "replay");
  app.focus(".pl-board");
}

function placingTools(app) {
  return [
    h("b.name", {}, `Where should this ${app.frame.piece} have gone?`),
    h("p.aside", {}, "Point at the board and click. The new pattern shows just enough of the board to put the piece there, and you can then paint it looser."),
    h(
      "div.row",
      {},
      h("div.group", {}, button("", () => slide(app, -1), { icon: "left", name: "Move left" }), button("", () => slide(app, 1), { icon: "right", name: "Move right" })),
      button("Rotate", () => turnPlaced(app), { icon: "rotate", title: "Turn the piece (R)" }),
    ),
    h(
      "div.row",
      {},
      button("Make the pattern", () => makePattern(app), { is: { primary: true } }),
      button("Cancel", () => app.set({ placing: null })),
    ),
  ];
}
