// One move at a time, and the reasons for it: the parts of the viewer and of the editor's Replay tab.

import { button, clamp, count, h } from "./dom.js";
import { bounds, mark, outline, pieceColour, thumbnail } from "./cells.js";

export const USUAL_SPEED = 5; // moves a second
const MOST_FRAMES = 20; // a second: faster play skips moves
const LEAP = 100;
const REGION_KINDS = [
  ["chosen", "Where the pattern put the piece"],
  ["matched", "As low as the chosen place: one is drawn at random"],
  ["too high", "It fits, but a lower place does too, or it sticks out of the top"],
  ["obscured", "It fits, but something lies above it"],
];

// Only one request is under way at a time, so that a dragged slider can't build a queue.
function seek(app, number, game = app.frame.game) {
  app.ui.sought = { game, number: game === app.frame.game ? clamp(number, 0, app.frame.moves - 1) : number };
  app.whenCaughtUp(() => app.act("seek", game, number));
}

// Where the user has asked to be, so that quick key presses add up.
const destination = (app) => ((app.waiting || (!app.caughtUp && app.lastAction === "seek")) && app.ui.sought) || app.frame;

export function goTo(app, number, game = destination(app).game) {
  pause(app);
  seek(app, number, clamp(game, 0, app.frame.games - 1));
}

const stepBy = (app, moves) => goTo(app, destination(app).number + moves);

export function play(app) {
  const speed = app.ui.speed ?? USUAL_SPEED;
  const frames = Math.min(speed, MOST_FRAMES);
  const isAtEnd = () => app.frame.number + 1 >= app.frame.moves;
  const step = () => app.caughtUp && !app.waiting && (isAtEnd() ? pause(app) : seek(app, app.frame.number + speed / frames));
  pause(app);
  if (isAtEnd()) seek(app, 0);
  app.set({ player: setInterval(step, 1000 / frames) });
}

export function pause(app) {
  clearInterval(app.ui.player);
  app.set({ player: null });
}

const togglePlay = (app) => (app.ui.player ? pause(app) : play(app));

export function replayKeys(app, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const moves = event.shiftKey ? LEAP : 1;
  const action = {
    ArrowLeft: () => stepBy(app, -moves),
    ArrowRight: () => stepBy(app, moves),
    ArrowUp: () => goTo(app, 0, destination(app).game - 1),
    ArrowDown: () => goTo(app, 0, destination(app).game + 1),
    Home: () => goTo(app, 0),
    End: () => goTo(app, Number.MAX_SAFE_INTEGER),
    " ": () => togglePlay(app),
    Enter: !event.shiftKey && (() => togglePlay(app)),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function shownAttempt({ frame, ui }) {
  return frame.attempts.find((attempt) => attempt.rank === ui.attempt) ?? frame.attempts.at(-1);
}

// The piece is where it came to rest, unless the user is holding it over other `cells`.
export function board(app, props, cells) {
  const { frame, ui } = app;
  const [width, height] = [frame.field[0].length, frame.field.length];
  const flipped = (cells) => cells.map(([x, y]) => [x, height - 1 - y]);
  const piece = flipped(cells ?? frame.cells);
  const top = Math.min(0, bounds(piece).top);
  const regions = cells || ui.player ? [] : (shownAttempt(app)?.regions ?? []);
  const frameProps = { viewBox: `-.1 ${top - 0.1} ${width + 0.2} ${height - top + 0.2}`, style: `aspect-ratio:${width + 0.2}/${height + 0.2}` };
  return h(
    "svg.board",
    { tabindex: 0, role: "application", "aria-label": "The board. Arrows step, Space plays.", ...frameProps, ...props },
    h("rect.field", { width, height, rx: 0.15 }),
    h("g", {}, frame.field.flatMap((row, y) => [...row].flatMap((kind, x) => (kind === "#" ? [mark(kind, x, y)] : [])))),
    h("g", {}, piece.map(([x, y]) => mark("o", x, y))),
    h("g", {}, regions.toReversed().map(({ cells, status }) => regionMark(flipped(cells), status))),
  );
}

const regionMark = (cells, status) => h(`path.region.${status.replace(" ", "-")}`, { d: outline(cells) });

// The buttons and the slider, with one more control `beside` them.
export function transport(app, beside) {
  const { number, moves, goal } = app.frame;
  const go = (by, name, icon, disabled) => button("", () => stepBy(app, by), { name, icon, disabled });
  return h(
    "div.row.transport",
    {},
    h(
      "div.group",
      {},
      go(-1, "Previous move", "left", number === 0),
      button("", () => togglePlay(app), app.ui.player ? { name: "Pause", icon: "pause" } : { name: "Play", icon: "play" }),
      go(1, "Next move", "right", number + 1 === moves),
    ),
    h("input.slider", {
      type: "range",
      "aria-label": "Move",
      max: moves - 1,
      value: app.ui.scrubbing ?? goal ?? number,
      oninput: ({ target }) => (app.set({ scrubbing: Number(target.value) }), goTo(app, Number(target.value))),
      onchange: () => app.set({ scrubbing: null }),
    }),
    beside,
  );
}

// What the move does, or how far off the one that was asked for still is.
export function happening(app) {
  const { piece, lines, hole, lost, goal, number, moves } = app.frame;
  if (goal !== null && !app.ui.player) {
    const stop = h("button.link", { onclick: () => goTo(app, app.frame.number) }, "Stop here");
    return h("span.winding", {}, h("i.spinner", {}), `Playing up to it: ${count(goal - number)} moves to go. `, stop);
  }
  const events = [lines && `clears ${lines}`, hole && "leaves a hole", lost && "loses the game"].filter(Boolean);
  const isCut = !lost && number + 1 === moves;
  return h("span.events", {}, events.length > 0 && h("b", {}, `${piece} ${events.join(" and ")}.`), isCut && " The run cut this game off here.");
}

// The piece in preview, and what is left in the bag, under rules that have them.
export function dealer(app, scale) {
  const { next, bag, by_patterns: isBlind } = app.frame;
  const picture = (piece, size) =>
    h("span.dealt", { role: "img", "aria-label": piece, style: pieceColour(app, piece) }, thumbnail(app.constants.pieces[piece].picture, 4 * size, size, { anything: false }));
  return [
    next && h("div.row.next", {}, h("span.aside", {}, "Next"), picture(next, scale), isBlind && h("span.aside", {}, "which a program never sees")),
    bag && h("div.row.bag", {}, h("span.aside", {}, "Left in the bag"), bag.map((piece) => picture(piece, scale / 1.5)), !bag.length && h("span.aside", {}, "nothing")),
  ];
}

// `select`, if given, is called with the rank of a pattern that is clicked.
export function explanation(app, select) {
  const { piece, attempts, summary, matched, by_patterns: byPatterns } = app.frame;
  const row = (attempt) => {
    const show = () => app.set({ attempt: attempt.rank });
    const hide = () => app.set({ attempt: null });
    return h(
      "button.attempt",
      {
        "aria-pressed": attempt === shownAttempt(app),
        title: `Point at it to see its places on the board.${select ? " Click to select it." : ""}`,
        onpointermove: show,
        onfocus: show,
        onpointerleave: hide,
        onblur: hide,
        onclick: () => select?.(attempt.rank),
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
    h("div.attempts", {}, h("div", {}, attempts.map(row), h("p.remark", { is: { alarm: byPatterns && !matched } }, summary))),
    byPatterns && h("div.legend", {}, REGION_KINDS.map(key)),
  );
}
