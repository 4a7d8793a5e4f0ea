// The viewer on its own. Games and moves count from 0, as they do in the run that it shows.

import { App, waitingStrip } from "./app.js";
import { button, count, h, plural, stepper } from "./dom.js";
import { pieceColour } from "./cells.js";
import { USUAL_SPEED, board, dealer, explanation, goTo, happening, pause, play, replayKeys, transport } from "./replay.js";

const SPEEDS = [1, USUAL_SPEED, 20, 200, 2000, 20000];
const KEY_LINE = "Space plays. ← → step, by 100 with Shift. ↑ ↓ change the game. Home and End go to its ends.";

function watchView(app) {
  const { frame, message } = app;
  const tools = h(
    "div.tools",
    {},
    h("div.row.tally", {}, h("b.lines", {}, plural(frame.score, "line")), h("span.aside", {}, `of ${count(frame.final_score)} in this game`)),
    transport(app, speedChoice(app)),
    position(app),
    endings(app),
    dealer(app, 14),
    h("div.caption", {}, happening(app)),
    explanation(app),
  );
  const fault = message.failed && h("div.strip.message.alarm", { role: "alert" }, h("span", {}, message.text));
  return [
    h(
      "div.frame",
      {},
      h("div.pane", { style: pieceColour(app, frame.piece) }, board(app, { is: { heir: true } }), tools),
      app.ignored ? waitingStrip() : fault,
      h("div.footer.aside", {}, KEY_LINE),
    ),
  ];
}

function speedChoice(app) {
  const onchange = ({ target }) => (app.set({ speed: Number(target.value) }), app.ui.player && play(app));
  const option = (speed) => h("option", { value: speed }, `${plural(speed, "move")} a second`);
  return h("select", { "aria-label": "Speed", value: app.ui.speed ?? USUAL_SPEED, onchange }, SPEEDS.map(option));
}

function position(app) {
  const { game, games, number, moves, goal } = app.frame;
  // Moves that went on arriving would overwrite what is being typed.
  const hold = () => pause(app);
  const field = (name, value, total, go) =>
    h("label.row", { onpointerdown: hold, onkeydown: hold }, name, stepper(`${name} number`, value, [0, total - 1], (typed) => go(Math.round(typed))), h("span.aside", {}, `0 to ${count(total - 1)}`));
  return h(
    "div.row.position",
    {},
    field("Game", game, games, (typed) => goTo(app, 0, typed)),
    field("Move", goal ?? number, moves, (typed) => goTo(app, typed)),
  );
}

function endings(app) {
  const jump = (label, action) => button(label, () => (pause(app), app.whenCaughtUp(() => app.act(action))), { disabled: app.frame.games === 1 });
  return h(
    "div.row",
    {},
    h("span.aside", {}, "See the end of"),
    button("This game", () => goTo(app, app.frame.moves - 1)),
    jump("The shortest", "shortest"),
    jump("The longest", "longest"),
  );
}

function render({ model, el }) {
  const app = new App(model, "pl-watch", watchView);
  app.root.onkeydown = (event) => {
    const pressesButton = event.target.matches("button") && [" ", "Enter"].includes(event.key);
    const isOwn = event.target.matches(event.key === " " ? "select, [type=number]" : "select, input");
    if (!pressesButton && !isOwn) replayKeys(app, event);
  };
  return app.mount(el);
}

export default { render };
