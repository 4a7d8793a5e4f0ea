// What an action will do to the editor's document. That is shown until Python answers, which can take as
// long as a cell runs. Python's result then replaces it.

import { clamp } from "./dom.js";

// After one of these, only Python knows which patterns there are and which is selected.
const UNFORESEEN = "mirror clear undo redo restore reset open upload set_text discard_text place take_draft".split(" ");

export function foresee(app, [name, what, detail]) {
  const { document: state, patterns, pattern = {}, constants } = app;
  const insert = (added) => patterns.splice(state.rank, 0, added);
  const select = (piece, rank = 0) => Object.assign(state, { piece, rank });
  const setRules = (changes) => {
    const { pieces } = Object.assign(state.rules, changes);
    if (!pieces.includes(state.piece)) select(pieces[0]);
  };
  const isDealt = (piece) => (piece === what ? detail : state.rules.pieces.includes(piece));
  const effects = {
    select: () => select(what, detail),
    step: () => (state.rank += what),
    paint: () => (pattern.picture = what),
    describe: () => (pattern.comment = what),
    toggle: () => (pattern[what] = !pattern[what]),
    add: () => insert({ picture: constants.fresh[state.piece], comment: "" }),
    duplicate: () => app.pattern && insert({ ...pattern }),
    delete: () => patterns.splice(state.rank, 1),
    reorder: () => {
      if (!patterns[state.rank + what]) return;
      patterns.splice(state.rank, 1);
      state.rank += what;
      insert(pattern);
    },
    rules: () => setRules(what),
    deal: () => setRules({ pieces: Object.keys(state.columns).filter(isDealt).join("") }),
    challenge: () => setRules(constants.challenges[(state.challenge = what)]?.rules),
    set_text: () => (state.text = what),
    save: () => (state.path = what),
    open: () => constants.shipped.includes(what) || (state.path = what),
  };
  effects[name]?.();
  state.rank = clamp(state.rank, 0, app.patterns.length - 1);
  if (UNFORESEEN.includes(name)) app.isSure = false;
}
