// One move at a time, and the reasons for it: the parts of the viewer and of the editor's Replay tab.

import { isChord } from "../../keys.js";
import { aside, h, iconButton, isPress, plural } from "./dom.js";
import { bounds, cellsOf, mark, outline, pieceColour, thumbnail } from "./cells.js";

export const USUAL_SPEED = 5; // moves a second
const MOST_FRAMES = 20; // a second: faster play skips moves
const LEAP = 100;
const REGION_KINDS = {
  chosen: "Where the pattern put the piece",
  matched: "As low as the chosen place: one is drawn at random",
  "too high": "It fits, but a lower place does too, or it sticks out of the top",
  obscured: "It fits, but something lies above it",
};

// A handler that pauses, and then acts.
export const travels = (app, ...action) => () => {
  pause(app);
  app.act(...action);
};

// To a move of this game or of another. The controls show it as `sought` until Python has answered.
export function goTo(app, number, game = null) {
  pause(app);
  app.act("seek", game, number);
  app.frame.sought = { game: game ?? whereabouts(app).game, number };
}

export const whereabouts = ({ frame }) => frame.sought ?? { game: frame.game, number: frame.goal ?? frame.number };
export const goesToEnd = (app) => travels(app, "seek", null, Number.MAX_SAFE_INTEGER);

export function play(app) {
  const speed = app.ui.speed ?? USUAL_SPEED;
  const frames = Math.min(speed, MOST_FRAMES);
  const isAtEnd = () => app.caughtUp && app.frame.number + 1 === app.frame.moves;
  const step = () => (isAtEnd() ? pause(app) : app.caughtUp && app.send(["advance", speed / frames]));
  pause(app);
  if (isAtEnd()) goTo(app, 0);
  app.set({ player: setInterval(step, 1000 / frames) });
}

export function pause(app) {
  clearInterval(app.ui.player);
  app.set({ player: null });
}

const togglePlay = (app) => (app.ui.player ? pause(app) : play(app));

// They are the same on the board, the buttons and the slider.
export function replayKeys(app, event) {
  const isOwn = event.target.matches(isPress(event) ? "select, [type=number], button" : "select, [type=number]");
  if (isOwn || isChord(event)) return;
  const moves = event.shiftKey ? LEAP : 1;
  const actions = {
    ArrowLeft: travels(app, "advance", -moves),
    ArrowRight: travels(app, "advance", moves),
    ArrowUp: travels(app, "next_game", -1),
    ArrowDown: travels(app, "next_game", 1),
    Home: () => goTo(app, 0),
    End: goesToEnd(app),
  };
  const action = isPress(event) ? () => togglePlay(app) : actions[event.key];
  if (!action) return;
  event.preventDefault();
  if (app.caughtUp || !event.repeat) action(); // a key that is held down builds no queue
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
  return h(
    "svg.board",
    {
      tabindex: 0,
      role: "application",
      "aria-label": "The board. Arrows step, Space plays.",
      viewBox: `-.1 ${top - 0.1} ${width + 0.2} ${height - top + 0.2}`,
      style: `aspect-ratio:${width + 0.2}/${height + 0.2}`,
      ...props,
    },
    h("rect.field", { width, height, rx: 0.15 }),
    cellsOf(frame.field.join("/")).filter((cell) => cell[2] === "#").map(mark),
    piece.map((cell) => mark([...cell, "o"])),
    regions.toReversed().map(({ cells, status }) => regionMark(flipped(cells), status)),
  );
}

const regionMark = (cells, status) => h(`path.region.${status.replace(" ", "-")}`, { d: outline(cells) });

// The buttons and the slider, with one more control `beside` them.
export function transport(app, beside) {
  const { number, moves, held } = app.frame;
  const go = (by, name, icon, hasMore) => iconButton(icon, name, travels(app, "advance", by), { disabled: app.lacks(hasMore || held) });
  const slide = ({ target }) => goTo(app, Number(target.value));
  return h(
    "div.row.transport",
    h(
      "div.group",
      go(-1, "Previous move", "left", number > 0),
      iconButton(...(app.ui.player ? ["pause", "Pause"] : ["play", "Play"]), () => togglePlay(app)),
      go(1, "Next move", "right", number + 1 < moves),
    ),
    // A drag builds no queue: it is followed while Python keeps up, and its end is always sent.
    h("input.slider", { type: "range", "aria-label": "Move", max: moves - 1, value: whereabouts(app).number, oninput: (event) => app.caughtUp && slide(event), onchange: slide }),
    beside,
  );
}

// What the move does, or how far off the one that was asked for still is.
export function happening(app) {
  const { piece, lines, hole, lost, goal, number, cut } = app.frame;
  if (goal !== null && !app.ui.player) {
    const stop = h("button.link", { onclick: () => goTo(app, app.frame.number) }, "Stop here");
    return h("span.winding", h("i.spinner"), `Playing up to it: ${plural(goal - number, "move")} to go. `, stop);
  }
  const events = [lines && `clears ${lines}`, hole && "leaves a hole", lost && "loses the game"].filter(Boolean);
  return h("span.events", events.length > 0 && h("b", `${piece} ${events.join(" and ")}.`), cut && " The run cut this game off here.");
}

// The piece in preview, and what is left in the bag, under rules that have them.
export function dealer(app, scale) {
  const { next, bag, by_patterns: isBlind } = app.frame;
  const picture = (piece, size) =>
    h("span.dealt", { role: "img", "aria-label": piece, style: pieceColour(app, piece) }, thumbnail(app.constants.pieces[piece].picture, 4 * size, size));
  return [
    next && h("div.row.next", aside("Next"), picture(next, scale), isBlind && aside("which a program never sees")),
    bag && h("div.row.bag", aside("Left in the bag"), bag.map((piece) => picture(piece, scale / 1.5)), !bag.length && aside("nothing")),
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
      h("span.art", thumbnail(attempt.picture, 26, 8)),
      h("span", h("b", `${piece} ${attempt.rank + 1} `), attempt.outcome),
    );
  };
  const key = ([status, title]) =>
    h("span", { title }, h("svg", { viewBox: "-.2 -.2 1.4 1.4", width: 15, height: 15 }, regionMark([[0, 0]], status)), status);
  return h(
    "div.explanation",
    h("div.attempts", h("div", attempts.map(row), h("p.remark", { is: { alarm: byPatterns && !matched } }, summary))),
    byPatterns && h("div.legend", Object.entries(REGION_KINDS).map(key)),
  );
}
