// The right-hand side: the mean, its verdict, how it converged, and the versions so far.

import { aside, button, clamp, count, h, icon, menu, plural, stepper } from "./dom.js";
import { waitingNotice } from "./app.js";

const VERDICTS = { better: "▲ Better", worse: "▼ Worse" };
const compact = (number) => number.toLocaleString("en", { notation: number < 1e4 ? "standard" : "compact", maximumSignificantDigits: 4 });

export function scorePanel(app) {
  const { mean, challenge } = app.score;
  const text = mean?.text ?? "…";
  return h(
    "div.score",
    h(
      "div.result",
      h("div.row.spread", h("span.heading", "Mean lines a game"), challenge && challengeBadge(challenge)),
      h("div.mean", { style: `--pl-letters:${text.length}`, title: "The mean game length, with its 95% interval" }, text),
      verdict(app),
    ),
    h("div.figure", convergence(app.score), waitingNotice(app)),
    h("div.controls", activity(app), efforts(app)),
    h(
      "div.past",
      h("div.row.spread", h("span.heading", "History"), bestLink(app)),
      h("div.history", h("div", app.play.history.map((entry, number) => historyRow(app, entry, number)).reverse())),
    ),
  );
}

function challengeBadge({ lines, passed }) {
  const title = `To pass, the whole interval must reach ${count(lines)}`;
  return h("span.badge", { is: { passed }, title }, passed ? "✓ Passed" : `Goal: ${count(lines)}`);
}

function verdict(app) {
  const [headline, detail] = verdictWords(app.score);
  const { verdict: kind, comparison } = app.score;
  return h(
    `div.verdict.${kind}`,
    { title: comparison },
    h("b", { "aria-live": "polite" }, headline),
    button("Pin", app.acts("pin"), { icon: "pin", title: "Make this version the baseline", disabled: app.lacks(kind !== "same") }),
    h("small", detail),
  );
}

function verdictWords({ verdict, mean, baseline, needed, comparison, busy }) {
  const rival = `the baseline${baseline ? `: ${baseline.text}` : ""}`;
  if (verdict === "same") return ["This is the baseline", "Your edits are judged against it"];
  if (verdict !== "undecided") return [decided(verdict, mean, baseline), `than ${rival}`];
  if (/^(Measuring|Refining)/.test(busy)) return ["Comparing…", `with ${rival}`];
  if (comparison.endsWith("the same")) return ["= No difference", "It plays just like the baseline"];
  return ["≈ Undecided", needed ? `About ${plural(needed, "more game")} needed` : `against ${rival}`];
}

// A lower bound, or a mean of nothing, gives no ratio.
function decided(verdict, mean, baseline) {
  if (![mean, baseline].every((side) => side?.high && side.value)) return VERDICTS[verdict];
  const ratio = mean.value / baseline.value;
  const factor = Math.max(ratio, 1 / ratio);
  const [size, unit] = factor >= 2 ? [factor, "×"] : [100 * Math.abs(ratio - 1), "%"];
  return `${VERDICTS[verdict][0]} ${count(Number(size.toPrecision(2)))}${unit} ${verdict}`;
}

function convergence({ curve, levels, baseline, method, verdict }) {
  const [width, height, left, right, top, bottom] = [300, 124, 40, 294, 6, 106];
  const label = (words, x, y, anchor = "end") => h("text", { x, y, "text-anchor": anchor }, words);
  const frame = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The running mean, with its 95% band" };
  const axis = h("path.axis", { d: `M${left} ${top}V${bottom}H${right}` });
  if (curve.length < 2) return h("svg.plot", frame, axis, label("no plot until more games have ended", (left + width) / 2, height / 2 - 6, "middle"));
  const rival = verdict === "same" ? NaN : baseline?.value;
  const [low, high] = [levels[0], levels.at(-1)];
  const [first, last] = [curve[0][0], curve.at(-1)[0]];
  const x = (effort) => left + ((right - left) * Math.log(effort / first)) / Math.log(last / first);
  const y = (value) => clamp(top + ((bottom - top) * (high - value)) / (high - low), top, bottom);
  const trace = (points, column, missing) => points.map((point) => `${x(point[0]).toFixed(1)} ${y(point[column] ?? missing).toFixed(1)}`).join("L");
  const factors = last < 60 * first ? [1, 2, 5] : [1];
  const ticks = Array.from({ length: 8 }, (_, power) => factors.map((factor) => factor * 10 ** power)).flat();
  const level = (kind, value) => h(`path.${kind}`, { d: `M${left} ${y(value)}H${right}` });
  return h(
    "svg.plot",
    frame,
    levels.flatMap((tick) => [level("grid", tick), label(compact(tick), left - 4, y(tick) + 3)]),
    ticks.filter((tick) => tick >= first && x(tick) < width - 66).map((tick) => label(compact(tick), x(tick), height - 5, "middle")),
    label(method === "splitting" ? "repeats" : "games", right, height - 5),
    h("path.band", { d: `M${trace(curve, 3, high)}L${trace(curve.toReversed(), 2, low)}Z` }),
    rival >= low && rival <= high && [level("baseline", rival), label("baseline", right, y(rival) + (rival > curve.at(-1)[1] ? -3 : 10))],
    h("path.line", { d: `M${trace(curve, 1)}` }),
    axis,
  );
}

function activity(app) {
  const { busy, games, cut, method, mean } = app.score;
  const why = "Games this long are too slow to play out, so copies of the rare, dangerous boards are played instead.";
  let doing = cut ? "A game outlasted the limit" : games ? plural(games, "game") : "No game has ended";
  if (method === "splitting") doing = h("span", { title: why }, "Measured by ", h("b", "splitting"));
  if (busy && (busy !== "Measuring" || !mean)) doing = app.frame.field ? busy : "The first run compiles…";
  return h(
    "div.row.spread.activity",
    { "data-busy": busy },
    aside(busy && h("i.spinner"), doing),
    button("Stop", app.acts("stop"), { icon: "stop", disabled: app.lacks(busy) }),
  );
}

function efforts(app) {
  const { costs } = app.score;
  const { ui } = app;
  const [precision] = costs.find(([precision]) => precision === ui.precision) ?? costs[0] ?? [""];
  const options = precision ? costs.map(([precision, time]) => [precision, `to ±${100 * precision}%, ${time}`]) : [["", "nothing to refine"]];
  const fewest = Math.max(7, Object.values(app.document.columns).flat().length);
  const limit = stepper("Most patterns", Math.max(ui.limit, fewest), [fewest, app.constants.limits.patterns], (limit) => app.set({ limit }));
  return h(
    "div.efforts",
    button("Refine", app.acts("refine", precision), { disabled: !precision, title: "Play more games, for a narrower interval" }),
    menu("Precision", precision, options, (value) => app.set({ precision: Number(value) }), !precision),
    button("Improve", () => app.act("improve", ui.limit), { icon: "spark", title: "Search for a better program, starting from this one. Stop keeps the best so far." }),
    h("label.row.aside", "up to", limit, "patterns"),
  );
}

// The best version may have scrolled out of sight.
function bestLink(app) {
  const number = app.play.history.findIndex((entry) => entry.best && !entry.current);
  return number >= 0 && h("button.link.aside", { onclick: app.acts("restore", number) }, "Restore the best");
}

function historyRow(app, { label, mean, rules, best, pinned, current, difference }, number) {
  const longest = Math.max(...app.play.history.map((entry) => (entry.rules ? 0 : (entry.mean?.value ?? 0))));
  const share = rules || !mean ? 0 : mean.value / longest || 0;
  const restore = h(
    "button.version",
    { is: { faded: rules }, "aria-current": current, style: `--pl-share:${100 * share}%`, title: `Restore this version: ${label}`, onclick: app.acts("restore", number) },
    h("span.what", rules ? `${rules}: ${label}` : label),
    pinned && h("span", { title: "The baseline" }, icon("pin")),
    best && h("span.best", "★ best"),
    h("b", mean?.text.replace(/ \(.*/, "") ?? "not measured"),
  );
  const onclick = () => app.show("changes", "inspect", number);
  const name = difference && `See what changed: ${difference.words}`;
  const changes = difference
    ? h("button.difference", { title: name, "aria-label": name, onclick }, difference.signs)
    : h("span.difference");
  return h("div.version-row", restore, changes);
}
