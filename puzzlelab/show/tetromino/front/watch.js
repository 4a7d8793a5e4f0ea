// The viewer on its own. Games and moves count from 0, as they do in the run that it shows.

import { App, noteRows, waitingNotice } from "./app.js";
import { aside, button, count, h, menu, plural, stepper } from "./dom.js";
import { pieceColour } from "./cells.js";
import { USUAL_SPEED, board, dealer, explanation, goTo, goesToEnd, happening, pause, play, replayKeys, transport, travels, whereabouts } from "./replay.js";

const SPEEDS = [1, USUAL_SPEED, 20, 200, 2000, 20000];
const KEY_LINE = "Space plays. ← → step, by 100 with Shift. ↑ ↓ change the game. Home and End go to its ends.";

function watchView(app) {
  const { frame } = app;
  const tools = h(
    "div.tools",
    h("div.row.tally", h("b.lines", plural(frame.score, "line")), aside(`of ${count(frame.final_score)} in this game`)),
    transport(app, speedChoice(app)),
    position(app),
    endings(app),
    dealer(app, 14),
    h("div.caption", happening(app)),
    explanation(app),
  );
  return h(
    "div.frame",
    h("div.pane", { style: pieceColour(app, frame.piece) }, board(app), tools),
    h("div.strip", noteRows(app), waitingNotice(app)),
    h("div.footer.aside", KEY_LINE),
  );
}

function speedChoice(app) {
  const options = SPEEDS.map((speed) => [speed, `${plural(speed, "move")} a second`]);
  return menu("Speed", app.ui.speed ?? USUAL_SPEED, options, (speed) => (app.set({ speed }), app.ui.player && play(app)));
}

function position(app) {
  const { games, moves } = app.frame;
  const { game, number } = whereabouts(app);
  // Moves that went on arriving would take away the selection that is about to be typed over.
  const hold = () => pause(app);
  const field = (name, value, total, go) =>
    h("label.row", { onpointerdown: hold, onkeydown: hold }, name, stepper(`${name} number`, value, [0, total - 1], go), aside(`0 to ${count(total - 1)}`));
  return h(
    "div.row.position",
    field("Game", game, games, (typed) => goTo(app, 0, typed)),
    field("Move", number, moves, (typed) => goTo(app, typed)),
  );
}

function endings(app) {
  const jump = (label, action) => button(label, travels(app, action), { disabled: app.frame.games === 1 });
  return h("div.row", aside("See the end of"), button("This game", goesToEnd(app)), jump("The shortest", "shortest"), jump("The longest", "longest"));
}

export function renderWatch({ model, el }) {
  const app = new App(model, "pl-watch", watchView);
  app.root.onkeydown = (event) => replayKeys(app, event);
  return app.mount(el);
}
