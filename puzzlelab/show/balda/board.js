// Draws the state that board_widget.py sends, and reports what the user does.
// A move is [word, row, column, letter, path]. Users' text only ever becomes text nodes.

import { ARROWS, isEnter } from "../keys.js";

const TREMOR = 8; // pixels that a hand may move without meaning to

// element("button.a", {title}, ...children), or with no properties. The class gets the prefix "pl-".
function element(selector, ...children) {
  const [tag, name] = selector.split(".");
  const properties = children[0]?.constructor === Object && children.shift();
  const node = Object.assign(document.createElement(tag), properties);
  if (name) node.className = `pl-${name}`;
  node.append(...children.flat());
  return node;
}

const button = (label, onclick) => element("button.button", { onclick }, label);

function field(selector, ariaLabel, onEnter) {
  const onkeydown = (event) => {
    if (isEnter(event)) onEnter();
  };
  const placeholder = ariaLabel.toLowerCase();
  return element(selector, { ariaLabel, placeholder, spellcheck: false, onkeydown });
}

export function render({ model, el }) {
  // Until the kernel has answered the latest ticket, the page keeps what the user did to it.
  let awaited;
  let state;
  const send = (...action) => {
    awaited = Math.random();
    model.send([awaited, ...action]);
    el.classList.add("pl-waiting");
  };

  // A click changes the lists under the pointer, so they sleep until it has moved on.
  let clickedAt;
  const choice = (selector, children, action, title = "") => {
    const onclick = (event) => {
      const isKey = !event.detail;
      if (clickedAt && !isKey) return;
      clickedAt = isKey ? null : event;
      send(...action);
    };
    return element(selector, { onclick, title }, children);
  };
  const wake = ({ x, y }) => {
    if (clickedAt && Math.hypot(x - clickedAt.x, y - clickedAt.y) > TREMOR) clickedAt = null;
  };
  el.addEventListener("mousemove", wake, { capture: true });

  const parts = ["div.trail", "div.grid", "div.headline", "div.sides", "div.moves", "div.banned"];
  const [trail, grid, headline, sides, moves, banned] = parts.map((selector) => element(selector));
  let cells = [];

  let chosen; // the next game's opponent
  const options = Object.entries(model.get("opponents")).map(([name, habit]) => new Option(`${name}: ${habit}`, name));
  const opponent = element("select", { ariaLabel: "Opponent" }, options);
  opponent.onchange = () => send("opponent", (chosen = opponent.value));
  const newGame = () => {
    opponent.value = chosen;
    send("start", start.value);
  };
  const clear = () => {
    opponent.value = "nobody";
    for (const cell of grid.children) Object.assign(cell, { value: "", className: "pl-cell" });
    used.value = "";
    trail.replaceChildren();
    send("clear");
  };
  const start = field("input.start", "Start word (optional)", newGame);
  const controls = element(
    "div.balda-controls",
    element("div.line", start, button("New game", newGame), button("Clear", clear), element("span", "Opponent ", opponent)),
    element(
      "div.line",
      button("Undo", () => send("undo")),
      button("Pass", () => send("pass")),
      button("Move for me", () => send("advise")),
      element("label", element("input.hints", { type: "checkbox", checked: true }), " Show the moves"),
    ),
  );

  // A word stays until it is accepted, but selected, so that the next one replaces it.
  let sentWord;
  const submit = (kind) => () => {
    sentWord = word.value;
    word.select();
    if (sentWord.trim()) send(kind, sentWord);
  };
  const word = field("input.word", "A word", submit("word"));
  word.onfocus = () => word.select();

  let typingUsed;
  const sendUsed = () => {
    if (typingUsed) send("used", used.value);
    typingUsed = false;
  };
  const used = field("input", "Used words", sendUsed);
  used.oninput = () => (typingUsed = true);
  used.onblur = sendUsed;

  const view = element(
    "div.balda-view",
    element(
      "div.left",
      element("div.frame", trail, grid),
      element("div.entry", word, button("Play", submit("word")), button("Ban", submit("ban"))),
      element("label.used", "Used words", used),
      banned,
    ),
    element("div.right", headline, sides, moves),
  );
  view.tabIndex = controls.tabIndex = -1; // a click between the controls keeps the keys here too
  el.classList.add("pl-balda-parts");
  el.append(controls, view);

  function makeCell(row, column) {
    const cell = element("input.cell", { ariaLabel: `row ${row}, column ${column}`, spellcheck: false });
    let before = "";
    const typed = (text) => {
      const isTaken = model.get("typable").includes(text);
      cell.value = isTaken ? text : before;
      send("type", row, column, text);
      if (text && isTaken) (opponent.value === "nobody" ? (cell.nextSibling ?? cell) : word).focus();
    };
    cell.onfocus = cell.onclick = () => cell.select();
    cell.oninput = (event) => event.isComposing || typed(event.data ?? "");
    cell.addEventListener("compositionend", (event) => typed(event.data));
    cell.onkeydown = (event) => {
      before = cell.value;
      const step = ARROWS[event.key];
      if (step) {
        event.preventDefault();
        cells[row + step[1]]?.[column + step[0]]?.focus();
      }
      const goesBack = event.key === "Backspace" && !before && opponent.value === "nobody";
      if (goesBack) cell.previousSibling?.focus(); // where the key then acts
    };
    return cell;
  }

  // The board, with the path of a move that is pointed at, or else of the latest one.
  function drawBoard(pointed) {
    if (awaited) return;
    const { board, draft, last } = state;
    const move = pointed ?? (draft ? null : last);
    const [newRow, newColumn, newLetter] = move?.slice(1) ?? draft ?? [];
    cells.forEach((line, row) =>
      line.forEach((cell, column) => {
        const isNew = row === newRow && column === newColumn;
        const letter = [...board[row]][column].replace(".", "");
        cell.value = isNew ? newLetter : letter;
        cell.classList.toggle("pl-new", isNew);
        cell.classList.toggle("pl-unplayed", !letter);
      }),
    );
    const points = move?.[4].map(([row, column]) => [column + 0.5, row + 0.5]) ?? [];
    // Numbers only. A line of no length is the dot at which the word starts.
    const lines = `<polyline points="${points}"/><path d="M${points[0]}h0"/>`;
    trail.innerHTML = move ? `<svg viewBox="0 0 ${cells.length} ${cells.length}">${lines}</svg>` : "";
  }

  function chip(move, playable) {
    if (!move) return element("span.chip", "(pass)");
    const [text, row, column, , path] = move;
    const isNew = (at) => path[at][0] === row && path[at][1] === column;
    const letters = [...text].map((letter, at) => (isNew(at) ? element("b", letter) : letter));
    const label = playable ? choice("button.move", letters, ["move", ...move]) : element("button.played", letters);
    const node = element("span.chip", label, choice("button.ban", "×", ["ban", text], `Ban ${text}`));
    node.onmousemove = () => clickedAt || drawBoard(move);
    label.onfocus = () => label.matches(":focus-visible") && drawBoard(move);
    node.onmouseleave = label.onblur = () => drawBoard();
    return node;
  }

  const sideRow = ({ name, score, moves }) => [
    element("span.label", `${name} `, element("b.score", score)),
    element("div", moves.map((move) => chip(move, false))),
  ];
  const groupRow = ({ name, moves, more }) => [
    element("span.label", name),
    element("div", moves.map((move) => chip(move, true)), more),
  ];

  // Only if it has changed, so that a button is not replaced under the pointer or the focus.
  function refill(list, items, row) {
    const drawn = JSON.stringify(items);
    if (list.drawn !== drawn) list.replaceChildren(...items.flatMap(row));
    list.drawn = drawn;
  }

  function draw() {
    state = model.get("state");
    if (awaited && awaited !== state.answered) return;
    awaited = null;
    el.classList.remove("pl-waiting");
    const hadFocus = view.contains(document.activeElement);
    if (cells.length !== state.board.length) {
      cells = state.board.map((_, row) => state.board.map((_, column) => makeCell(row, column)));
      grid.replaceChildren(...cells.flat());
      grid.style.setProperty("--pl-size", cells.length);
    }
    if (!state.refused && word.value === sentWord) word.value = "";
    sentWord = null;
    drawBoard();
    headline.textContent = state.headline;
    refill(sides, state.sides, sideRow);
    refill(moves, state.groups, groupRow);
    refill(banned, state.banned, (text) => choice("button.allow", text, ["allow", text], "Allow again"));
    opponent.value = state.opponent;
    chosen = state.chosen;
    if (!typingUsed) used.value = state.used.join(" ");
    if (hadFocus && !view.contains(document.activeElement)) view.focus({ preventScroll: true });
  }

  model.on("change:state", draw);
  draw();
}
