// The functions by which Rust calls a game. They work on the state and the view that Rust has had them hold.

export default function enter({ misuse, random, ask, cx }, game, { readOptions, describe }) {
  const stages = Object.entries(game.stages).map(([id, stage]) => ({ ...stage, id }));
  /** Each stage's moves, and then its side moves. */
  const moveSets = stages.flatMap((stage) =>
    [stage.moves ?? {}, stage.sideMoves ?? {}].map((moves) => ({ stage, moves, verbs: Object.keys(moves) })),
  );
  let state;
  let view;
  /** The move that was built last: its definition, and what its questions gave. */
  let move;
  let chosen;
  /** The game's function that ran last. */
  let hook;

  function run(next, a, b, c, d) {
    hook = next;
    return next(a, b, c, d);
  }

  function freeze(value) {
    if (typeof value !== "object" || !value || Object.isFrozen(value)) return value;
    for (const part of Object.values(Object.freeze(value))) freeze(part);
    return value;
  }

  /** Orders a sample's properties as in `model`, or the kit would take another order for a leak. */
  function inOrderOf(model, value) {
    const isPlain = (it) => Array.isArray(it) || it?.constructor === Object;
    if (!isPlain(model) || !isPlain(value)) return value;
    if (Array.isArray(value)) return value.map((item, index) => inOrderOf(model[index], item));
    const keys = Object.keys({ ...model, ...value }).filter((key) => Object.hasOwn(value, key));
    return Object.fromEntries(keys.map((key) => [key, inOrderOf(model[key], value[key])]));
  }

  function destination({ id, next }, to) {
    if (to === undefined || next.includes(to)) return to;
    const named =
      typeof to === "string" ? `"${to}", which is not in its \`next\`` : `a value of type ${typeof to}`;
    return misuse(`a function of the stage ${id} must return a stage's id or nothing, and returned ${named}`);
  }

  function slotsOf(slots) {
    const areSlots = slots?.every?.((slot) => Number.isInteger(slot) && slot >= 0 && slot < 64);
    return areSlots ? slots : misuse("a slot is wanted, or a list of slots");
  }

  const whole = (score) => (Number.isSafeInteger(score) ? score : misuse("`score` must give a whole number"));
  const optionsFrom = (json, slots) => readOptions(JSON.parse(json), slots);

  /** The entries that Rust calls less often, and so finds by name. */
  const others = {
    describe,
    checkOptions(json, slots) {
      const read = optionsFrom(json, slots);
      return Array.isArray(read) ? read : undefined;
    },
    isTutorial: (json, slots) => Boolean(run(game.scripts.tutorial.wanted, optionsFrom(json, slots))),
    standardSetup: (json, slots) => run(game.setup.standard, optionsFrom(json, slots), random),
    checkSetup(json, slots, setup) {
      const options = optionsFrom(json, slots);
      // A player may send anything, and must not be able to fail the table with it.
      try {
        return run(game.setup.check, JSON.parse(setup), options) || undefined;
      } catch {
        return "it does not have the form that the game expects";
      }
    },
    start: (json, slots, setups) =>
      run(game.start, {
        options: optionsFrom(json, slots),
        slots,
        setups: setups.map((setup) => JSON.parse(setup)),
        random,
      }),
    upgrade(version, stage, json) {
      const saved = { version, stage, state: JSON.parse(json) };
      return run(game.upgrade, saved) ? saved : undefined;
    },
    score: (slot) => whole(run(game.score, state, slot)),
    worth: (slot) => Number(run(game.worth ?? game.score, state, slot)),
    isOut: (slot) => Boolean(run(game.isOut, state, slot)),
    secretTeam: (slot) => run(game.secretTeam, state, slot),
    drawsOnTimeout: (slot) => Boolean(run(game.drawsOnTimeout, state, slot)),
    moveBound: () => run(game.moveBound, state),
    payouts: (places, stake) => run(game.payouts, state, places, stake),
    invites: (stage) => slotsOf(run(stages[stage].invites, state)),
    vary: (slot) => void run(game.kit.vary, state, slot, random),
    sample(slot, isForKit) {
      const sampled = run(game.sample, view, slot, random);
      return isForKit ? inOrderOf(state, sampled) : sampled;
    },
    notice: (slot, type) => run(game.scripts.notice[type], view, slot) || undefined,
    defaultMove: (stage, slot) => run(stages[stage].defaultMove, view, slot)?.map(String),
    evaluate: (closely) => move.evaluate && run(move.evaluate, view, ask.slot, chosen, closely),
    seal(copy) {
      view = copy;
      return move.seal && run(move.seal, view, chosen);
    },
  };

  function askForVerb({ moves, verbs }) {
    const isOpen = (it) => !moves[it].when || run(moves[it].when, view, ask.slot);
    return ask.pick("verb", verbs.filter(isOpen));
  }

  /** `picked` is the verb's index, if Rust has asked for it. */
  function build(index, slot, picked, isRated) {
    const set = moveSets[index];
    ask.slot = slot;
    const verb = picked === undefined ? askForVerb(set) : set.verbs[picked];
    move = set.moves[verb];
    chosen = move.build && run(move.build, view, ask);
    if (!isRated) return undefined;
    const key = typeof chosen === "object" ? JSON.stringify(chosen) : chosen;
    return [move.rate ? Number(run(move.rate, view, slot, chosen)) || 0 : 0, `${verb} ${key}`];
  }

  function awaits(stage) {
    const awaited = run(stages[stage].awaits, state);
    if (Number.isInteger(awaited) && awaited >= 0 && awaited < 64) return awaited;
    if (awaited === "pause") return undefined;
    if (awaited?.together) return [true, slotsOf(awaited.together)];
    if (awaited?.reaction) return [false, slotsOf(awaited.reaction)];
    return misuse('`awaits` must give a slot, { together: slots }, { reaction: slots } or "pause"');
  }

  // In the order of `Entry` in realm.rs.
  return [
    () => (hook ? `${hook.fileName}:${hook.lineNumber}:${hook.columnNumber}` : ""),
    (given, isFrozen) => {
      state = isFrozen ? freeze(given) : given;
    },
    (viewer, isFrozen) => {
      view = run(game.view, state, viewer);
      if (isFrozen) freeze(view);
    },
    (given, isFrozen) => {
      view = isFrozen ? freeze(given) : given;
    },
    () => state,
    () => view,
    build,
    (set) => destination(moveSets[set].stage, run(move.apply, state, ask.slot, chosen, cx)),
    (stage, name) => destination(stages[stage], run(stages[stage][name], state, cx)),
    awaits,
    (name, a, b, c) => others[name](a, b, c),
    () => {
      throw null;
    },
  ];
}
