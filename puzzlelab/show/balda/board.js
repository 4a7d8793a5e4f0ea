// Draws the state that board_widget.py sends, and reports what the user does.
// A move is [word, row, column, letter, path]. Users' text only ever becomes text nodes.

const SVG = "http://www.w3.org/2000/svg";
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function element(tag, name, children = [], properties = {}) {
  const node =
    Object.assign(document.createElement(tag), { className: name && `pl-${name}` }, properties);
  node.append(...children);
  return node;
}

function button(label, onclick) {
  return element("button", "button", [label], { onclick });
}

function field(name, ariaLabel, placeholder, onEnter) {
  const input = element("input", name, [], { ariaLabel, placeholder, spellcheck: false });
  input.classList.add("pl-field");
  input.addEventListener("keydown", (event) => {
    const modified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === "Enter" && !modified && !event.isComposing) onEnter();
  });
  return input;
}

function shape(tag, attributes) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function render({ model, el }) {
  const send = (kind, ...values) => model.send({ kind, values });
  const state = () => model.get("state");
  const trail = shape("svg", { class: "pl-trail" });
  const grid = element("div", "grid");
  const parts = ["headline", "sides", "moves", "banned"];
  const [headline, sides, moves, banned] = parts.map((name) => element("div", name));

  // The fields send their own text, so that Enter can't overtake the last letters typed.
  const newGame = () => send("start", start.value);
  const start = field("", "start word (optional)", "start word (optional)", newGame);
  const opponent = element("select", "", [], { ariaLabel: "Opponent" });
  for (const [name, habit] of Object.entries(model.get("opponents"))) {
    opponent.add(new Option(`${name}: ${habit}`, name));
  }
  opponent.onchange = () => send("opponent", opponent.value);
  const hints = element("input", "", [], { type: "checkbox", checked: true });
  hints.onchange = () => moves.classList.toggle("pl-hidden", !hints.checked);
  const controls = element("div", "balda-controls", [
    element("div", "line", [
      element("span", "start", [start]),
      button("New game", newGame),
      button("Clear", () => send("clear")),
      element("span", "", ["Opponent ", opponent]),
    ]),
    element("div", "line", [
      button("Undo", () => send("undo")),
      button("Pass", () => send("pass")),
      button("Move for me", () => send("advise")),
      element("label", "", [hints, " Show the moves"]),
    ]),
  ]);

  let sentWord;
  const submit = (kind) => () => {
    sentWord = word.value;
    if (sentWord.trim()) send(kind, sentWord);
  };
  const word = field("word", "A word", "a word", submit("word"));
  const entry = element("div", "entry", [
    word, button("Play", submit("word")), button("Ban", submit("ban")),
  ]);

  let typingUsed = false;
  const sendUsed = () => {
    if (typingUsed) send("used", used.value);
    typingUsed = false;
  };
  const used = field("", "Used words", "none", sendUsed);
  used.oninput = () => (typingUsed = true);
  used.onblur = sendUsed;

  const left = element("div", "left", [
    element("div", "frame", [trail, grid]),
    entry,
    element("label", "used", ["Used words", used]),
    banned,
  ]);
  const view =
    element("div", "balda-view", [left, element("div", "right", [headline, sides, moves])]);
  view.tabIndex = controls.tabIndex = -1; // a click between the controls keeps the keys here too
  el.classList.add("pl-balda-parts");
  el.append(controls, view);
  let cells = [];
  let drawnGame;

  function makeCell(row, column) {
    const ariaLabel = `row ${row}, column ${column}`;
    const cell = element("input", "cell", [], { ariaLabel, spellcheck: false });
    const typed = (text) => {
      cell.value = text;
      send("type", row, column, text);
      const next = cells.flat()[row * cells.length + column + 1] ?? cell;
      if (text) (opponent.value === "nobody" ? next : word).focus();
    };
    cell.onfocus = cell.onclick = () => cell.select();
    cell.oninput = (event) => event.isComposing || typed(event.data ?? "");
    cell.addEventListener("compositionend", (event) => typed(event.data));
    cell.onkeydown = (event) => {
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      cells[row + step[0]]?.[column + step[1]]?.focus();
    };
    return cell;
  }

  // The board, with the path of a move that is pointed at, or else of the latest one.
  function drawBoard(pointed) {
    const { board, draft, last } = state();
    const move = pointed ?? (draft ? null : last);
    const [newRow, newColumn, newLetter] = move?.slice(1) ?? draft ?? [];
    board.forEach((letters, row) =>
      [...letters].forEach((letter, column) => {
        const [cell, isNew] = [cells[row][column], row === newRow && column === newColumn];
        cell.value = isNew ? newLetter : letter.replace(".", "");
        cell.classList.toggle("pl-new", isNew);
      }),
    );
    const points = move?.[4].map(([row, column]) => [column + 0.5, row + 0.5]);
    trail.replaceChildren();
    if (points) {
      trail.append(shape("polyline", { points: points.join(" ") }));
      trail.append(shape("circle", { cx: points[0][0], cy: points[0][1], r: 0.38 }));
    }
  }

  function chip(move, playable) {
    if (!move) return element("span", "chip", ["(pass)"]);
    const [text, row, column, , path] = move;
    const isNew = (at) => path[at][0] === row && path[at][1] === column;
    const letters = [...text].map((letter, at) =>
      (isNew(at) ? element("b", "", [letter]) : letter));
    const label = element("button", playable ? "move" : "played", letters);
    if (playable) label.onclick = () => send("move", ...move);
    const ban = element("button", "ban", ["×"], { title: `Ban ${text}` });
    ban.onclick = () => send("ban", text);
    const node = element("span", "chip", [label, ban]);
    node.onmouseenter = label.onfocus = () => drawBoard(move);
    node.onmouseleave = label.onblur = () => drawBoard();
    return node;
  }

  function sideRow({ name, score, moves }) {
    return [
      element("span", "label", [`${name} `, element("b", "score", [String(score)])]),
      element("div", "", moves.map((move) => chip(move, false))),
    ];
  }

  function groupRow({ count, moves }) {
    const more = count > moves.length ? [` and ${count - moves.length} more`] : [];
    return [
      element("span", "label", [`length ${[...moves[0][0]].length} (${count})`]),
      element("div", "", [...moves.map((move) => chip(move, true)), ...more]),
    ];
  }

  // Only if it has changed, so that a button is not replaced under the pointer or the focus.
  function refill(list, items, row) {
    const drawn = JSON.stringify(items);
    if (list.drawn !== drawn) list.replaceChildren(...items.flatMap(row));
    list.drawn = drawn;
  }

  function draw() {
    const now = state();
    const size = now.board.length;
    const hadFocus = view.contains(document.activeElement);
    if (cells.length !== size) {
      cells = now.board.map((_, row) => now.board.map((_, column) => makeCell(row, column)));
      grid.replaceChildren(...cells.flat());
      grid.style.setProperty("--pl-size", size);
      trail.setAttribute("viewBox", `0 0 ${size} ${size}`);
    }
    const game = JSON.stringify([now.board, now.banned]);
    // A refused word stays, to be corrected, and so does one typed while the computer thinks.
    if (game !== drawnGame && word.value === sentWord) [word.value, sentWord] = ["", null];
    drawnGame = game;
    drawBoard();
    headline.textContent = now.headline;
    refill(sides, now.sides, sideRow);
    refill(moves, now.groups, groupRow);
    opponent.value = now.opponent;
    if (!typingUsed) used.value = now.used.join(" ");
    const allow = (text) => element("button", "allow", [text], {
      title: "Allow again",
      onclick: () => send("allow", text),
    });
    banned.replaceChildren(...(now.banned.length ? ["Banned: ", ...now.banned.map(allow)] : []));
    if (hadFocus && !view.contains(document.activeElement)) view.focus({ preventScroll: true });
  }

  model.on("change:state", draw);
  draw();
  return () => model.off("change:state", draw);
}

export default { render };
