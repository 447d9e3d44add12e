// Slot 0 may make an offer that takes every kind of question. Then both bid, and whoever keeps the most wins.
const offer = {
  build: (_, ask) => ({
    good: ask.pick("good", ["tea", "salt"], {
      label: (good) => good.toUpperCase(),
      because: (key) => (key === "gold" ? { rule: "no_gold", message: "there is no gold" } : undefined),
    }),
    stalls: ask.several("stalls", 2, [1, 2, 3]),
    price: ask.number("price", 1, 9),
    gifts: ask.amounts("gifts", { min: 2, max: 3 }, { tea: 2, salt: 1 }),
    to: ask.player("to", [0, 1]),
    note: ask.text("note", {
      min: 1,
      max: 12,
      samples: ["cheat", "hello"],
      check: (note) => (note === "cheat" ? { rule: "rude", message: "be polite" } : undefined),
    }),
  }),
  apply(state, _, chosen) {
    state.offer = chosen;
    return "bidding";
  },
};

const bid = {
  build: (view, ask) => ask.number("chips", 0, view.purse),
  seal(view, chips) {
    view.bid = chips;
    return ["bid_made", { bid: chips }];
  },
  apply(state, slot, chips) {
    state.purses[slot] -= chips;
  },
  rate: (_view, _slot, chips) => chips,
};

export default {
  name: "market",
  slots: 2,
  options: { purse: { min: 1, max: 9, default: 4 }, pace: { choices: ["calm", "brisk"] } },
  check: ({ purse }) => (purse === 7 ? ["purse", "is unlucky"] : undefined),
  setup: {
    standard: () => ({ savings: 0 }),
    check: ({ savings }) => ([0, 1].includes(savings) ? undefined : "savings are 0 or 1"),
  },
  start: ({ options, setups }) => ({
    offer: null,
    nods: 0,
    purses: setups.map(({ savings }) => options.purse + savings),
  }),
  view: (state, viewer) => ({
    offer: state.offer,
    nods: state.nods,
    purse: state.purses[viewer],
    _isRich: state.purses[viewer] > 4,
  }),
  score: (state, slot) => state.purses[slot],
  sample: ({ offer, nods, purse }, slot, random) => ({
    purses: [0, 1].map((other) => (other === slot ? purse : random.int(0, 9))),
    nods,
    offer,
  }),
  search: { budget: 300 },
  stages: {
    offering: {
      next: ["bidding"],
      awaits: () => 0,
      moves: { offer, skip: { apply: () => "bidding" } },
      sideMoves: { nod: { when: (view) => view.nods === 0, apply: (state) => void state.nods++ } },
    },
    bidding: {
      next: ["finished"],
      awaits: () => ({ together: [0, 1] }),
      moves: { bid },
      proceed(state, cx) {
        cx.emit(1, "paid", { left: null });
        cx.revealTo(1, { left: state.purses[1] });
        return "finished";
      },
    },
  },
  kit: { playouts: 2, setups: [{ savings: 1 }] },
};
