// A game with a state of 64 KB, of which each move changes a little: two players claim cells of a large map.
const CELLS = 1340;

export default {
  name: "large",
  slots: 2,
  options: { length: { min: 2, max: 600, default: 600, description: "The moves of a game." } },
  kit: { options: { length: 2 }, playouts: 1 },
  start: ({ options: { length }, random }) => ({
    length,
    turn: 0,
    moves: 0,
    cells: Array.from({ length: CELLS }, () => ({
      land: random.pick(["forest", "meadow", "quarry"]),
      yield: random.int(1, 6),
      owner: null,
      at: random.int(0, 99),
    })),
  }),
  view: (state) => state,
  score: (state, slot) => state.cells.filter(({ owner }) => owner === slot).length,
  stages: {
    claiming: {
      next: ["finished"],
      awaits: (state) => state.turn,
      moves: {
        claim: {
          build: ({ moves }, ask) => ask.number("cell", 2 * moves, 2 * moves + 1),
          apply(state, slot, cell) {
            state.cells[cell].owner = slot;
            state.turn = 1 - slot;
            if (++state.moves === state.length) return "finished";
          },
        },
      },
    },
  },
};
