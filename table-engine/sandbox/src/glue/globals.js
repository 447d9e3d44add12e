// Sets up the globals that a game's code sees. It runs before the game's module, and returns the other glue's tools.

/** @param {Record<string, Function>} services Those of `host.rs`. */
export default function prepare(services) {
  /** @param {string} message It is logged, so it holds none of the game's values. */
  function misuse(message) {
    throw Object.assign(new Error(message), { name: "RulesError" });
  }
  const show = (value) => (typeof value === "object" && value ? JSON.stringify(value) : String(value));
  const log = (...values) => services.print(values.map(show).join(" "));
  const noClock = () => misuse("rules have no clock, so there is no `Date`");

  globalThis.console = { log, debug: log, info: log, warn: log, error: log };
  globalThis.structuredClone = services.clone;
  // Many packages name `Date` as they load, and never use it.
  // biome-ignore lint/complexity/useArrowFunction: `new` refuses an arrow function before it can explain.
  globalThis.Date = function () {
    noClock();
  };
  // Some packages, such as lodash, read the clock as they load, and are content with one that stands still.
  let isLoading = true;
  Date.now = () => (isLoading ? 0 : noClock());
  Math.random = services.fraction;

  const random = {
    int: services.int,
    pick: (items) =>
      items.length > 0 ? items[services.int(0, items.length - 1)] : misuse("there is nothing to pick from"),
    shuffle: (items) => services.order(items.length).map((index) => items[index]),
  };
  const { pick, several, number, text, amounts, player } = services;
  const { announceMove, emit, emitSecret, revealTo, endTurn, allowUndo, forbidUndo } = services;
  return {
    misuse,
    endLoading() {
      isLoading = false;
    },
    random,
    ask: { slot: 0, pick, several, number, text, amounts, player },
    cx: { random, announceMove, emit, emitSecret, revealTo, endTurn, allowUndo, forbidUndo },
  };
}
