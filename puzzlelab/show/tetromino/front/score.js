// The right-hand side: the mean, its verdict, how it converged, and the versions so far.

import { button, clamp, count, h, icon, plural, stepper } from "./dom.js";

const PLOT = { width: 300, height: 124, left: 40, right: 6, top: 6, bottom: 18 };
const VERDICTS = { better: ["▲", "Better"], worse: ["▼", "Worse"] };
const compact = (number) => number.toLocaleString("en", { notation: number < 1e4 ? "standard" : "compact", maximumSignificantDigits: 4 });

export function scorePanel(app) {
  const { mean, challenge } = app.score;
  const text = mean?.text ?? "…";
  return h(
    "div.score",
    {},
    h(
      "div.result",
      {},
      h("div.row.spread", {}, h("span.heading", {}, "Mean lines a game"), challenge && challengeBadge(challenge)),
      h("div.mean", { style: `--pl-letters:${text.length}`, title: "The mean game length, with its 95% interval" }, text),
      verdict(app),
    ),
    convergence(app.score),
    h("div.controls", {}, activity(app), efforts(app)),
    h(
      "div.past",
      {},
      h("div.row.spread", {}, h("span.heading", {}, "History"), bestLink(app)),
      h("div.history", {}, h("div", {}, app.play.history.map((entry, number) => historyRow(app, entry, number)).reverse())),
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
    kind !== "same" && button("Pin", () => app.act("pin"), { icon: "pin", title: "Make this version the baseline" }),
    h("small", {}, detail),
  );
}

function verdictWords({ verdict, mean, baseline, needed, comparison, busy }) {
  const rival = `the baseline${baseline ? `: ${baseline.text}` : ""}`;
  if (verdict === "same") return ["This is the baseline", "Your edits are judged against it"];
  if (verdict !== "undecided") return [decided(verdict, gap(mean, baseline)), `than ${rival}`];
  if (/^(Measuring|Refining)/.test(busy)) return ["Comparing…", `with ${rival}`];
  if (comparison.endsWith("the same")) return ["= No difference", "It plays just like the baseline"];
  return ["≈ Undecided", needed ? `About ${count(needed)} more games needed` : `against ${rival}`];
}

function decided(verdict, size) {
  const [arrow, word] = VERDICTS[verdict];
  return size ? `${arrow} ${size} ${verdict}` : `${arrow} ${word}`;
}

// A lower bound, or a mean of nothing, gives no ratio.
function gap(mean, baseline) {
  if (!mean?.high || !baseline?.high || !mean.value || !baseline.value) return "";
  const ratio = mean.value / baseline.value;
  const factor = Math.max(ratio, 1 / ratio);
  const rounded = (number) => count(Number(number.toPrecision(2)));
  return factor >= 2 ? `${rounded(factor)}×` : `${rounded(100 * Math.abs(ratio - 1))}%`;
}

function convergence({ curve, baseline, method, verdict }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const frame = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The running mean, with its 95% band" };
  const axis = h("path.axis", { d: `M${left} ${top}V${height - bottom}H${width - right}` });
  if (curve.length < 2) return h("svg.plot", frame, axis, h("text", { x: (left + width) / 2, y: height / 2 - 6, "text-anchor": "middle" }, "no plot until more games have ended"));
  const rival = verdict === "same" ? null : baseline?.value;
  const [low, high] = plotRange(curve, rival);
  const [first, last] = [curve[0][0], curve.at(-1)[0]];
  const x = (effort) => left + ((width - left - right) * Math.log(effort / first)) / Math.log(last / first);
  const y = (value) => clamp(top + ((height - top - bottom) * (high - value)) / (high - low), top, height - bottom);
  const trace = (points, column, missing) => points.map((point) => `${x(point[0]).toFixed(1)} ${y(point[column] ?? missing).toFixed(1)}`).join("L");
  const factors = last < 60 * first ? [1, 2, 5] : [1];
  const ticks = Array.from({ length: 8 }, (_, power) => factors.map((factor) => factor * 10 ** power)).flat();
  return h(
    "svg.plot",
    frame,
    roundTicks(low, high).map((tick) =>
      h("g", {}, h("path.grid", { d: `M${left} ${y(tick)}H${width - right}` }), h("text", { x: left - 4, y: y(tick) + 3, "text-anchor": "end" }, compact(tick))),
    ),
    ticks.filter((tick) => tick >= first && x(tick) < width - 66).map((tick) => h("text", { x: x(tick), y: height - 5, "text-anchor": "middle" }, compact(tick))),
    h("text", { x: width - right, y: height - 5, "text-anchor": "end" }, method === "splitting" ? "repeats" : "games"),
    h("path.band", { d: `M${trace(curve, 3, high)}L${trace(curve.toReversed(), 2, low)}Z` }),
    rival >= low && rival <= high && rival !== null && baselineMark(y(rival), rival > curve.at(-1)[1]),
    h("path.line", { d: `M${trace(curve, 1)}` }),
    axis,
  );
}

function baselineMark(y, above) {
  const { width, left, right } = PLOT;
  return h("g", {}, h("path.baseline", { d: `M${left} ${y}H${width - right}` }), h("text", { x: width - right, y: y + (above ? -3 : 10), "text-anchor": "end" }, "baseline"));
}

// Room for the band's later part, and for the baseline unless it is so far off that it would flatten the band.
function plotRange(curve, rival) {
  const final = curve.at(-1)[1];
  const values = curve.slice(curve.length >> 2).flatMap((point) => point.slice(1)).filter((value) => value !== null);
  if (rival > final / 2 && rival < final * 2) values.push(rival);
  const [low, high] = [Math.min(...values), Math.min(Math.max(...values), 3 * final || 1)];
  const margin = (high - low) * 0.2 || 1;
  return [Math.max(0, low - margin), high + margin];
}

function roundTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 4.5);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function activity(app) {
  const { busy, games, cut, method, mean } = app.score;
  const why = "Games this long are too slow to play out, so copies of the rare, dangerous boards are played instead.";
  let doing = cut ? "A game outlasted the limit" : games ? plural(games, "game") : "No game has ended";
  if (method === "splitting") doing = h("span", { title: why }, "Measured by ", h("b", {}, "splitting"));
  if (busy && (busy !== "Measuring" || !mean)) doing = app.play.usage ? busy : "The first run compiles…";
  return h(
    "div.row.spread.activity",
    { "data-busy": busy },
    h("span.aside", {}, busy && h("i.spinner", {}), doing),
    button("Stop", () => app.act("stop"), { icon: "stop", disabled: !busy }),
  );
}

function efforts(app) {
  const { costs } = app.score;
  const chosen = costs.find(([precision]) => precision === app.ui.precision) ?? costs[0];
  const option = ([precision, time]) => h("option", { key: precision, value: precision }, `to ±${100 * precision}%, ${time}`);
  const size = Object.values(app.document.counts).reduce((total, patterns) => total + patterns);
  const limit = app.ui.limit ?? Math.max(70, size);
  return h(
    "div.efforts",
    {},
    button("Refine", () => app.act("refine", chosen[0]), { disabled: !chosen, title: "Play more games, for a narrower interval" }),
    h(
      "select",
      { "aria-label": "Precision", disabled: !chosen, value: chosen?.[0] ?? "", onchange: ({ target }) => app.set({ precision: Number(target.value) }) },
      chosen ? costs.map(option) : h("option", { value: "" }, "nothing to refine"),
    ),
    button("Improve", () => app.act("improve", limit), { icon: "spark", title: "Search for a better program, starting from this one. Stop keeps the best so far." }),
    h("label.row.aside", {}, "up to", stepper("Most patterns", limit, [Math.max(size, 7), app.constants.limits.patterns], (value) => app.set({ limit: value })), "patterns"),
  );
}

// The best version may have scrolled out of sight.
function bestLink(app) {
  const number = app.play.history.findIndex((entry) => entry.best && !entry.current);
  return number >= 0 && h("button.link.aside", { onclick: () => app.act("restore", number) }, "Restore the best");
}

function historyRow(app, { label, mean, rules, best, pinned, current, difference }, number) {
  const longest = Math.max(...app.play.history.map((entry) => (entry.rules ? 0 : (entry.mean?.value ?? 0))));
  const share = rules || !mean ? 0 : mean.value / longest || 0;
  const restore = h(
    "button.version",
    { is: { faded: rules }, "aria-current": current, style: `--pl-share:${100 * share}%`, title: `Restore this version: ${label}`, onclick: () => app.act("restore", number) },
    h("span.what", {}, rules ? `${rules}: ${label}` : label),
    pinned && h("span", { title: "The baseline" }, icon("pin")),
    best && h("span.best", {}, "★ best"),
    h("b", {}, mean?.text.replace(/ \(.*/, "") ?? "not measured"),
  );
  const onclick = () => app.perform([["inspect", number]], "changes");
  const name = difference && `See what changed: ${difference.words}`;
  const changes = difference
    ? h("button.difference", { title: name, "aria-label": name, onclick }, difference.signs)
    : h("span.difference", {});
  return h("div.version-row", {}, restore, changes);
}
