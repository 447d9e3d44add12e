//! What a stage's moves and its side moves have in common.

use crate::weighing::{Choices, Weighing};
use crate::{Ask, Asked, Context, Game, Next};

type Apply<G> = fn(&mut G, &<G as Game>::View, &mut Ask, &mut Context<G>) -> Asked<Next>;

/// The functions of a stage's moves, or of its side moves, with the moves' type hidden.
pub(crate) struct AnyMoves<G: Game> {
    pub build: fn(&G::View, &mut Ask) -> Asked<()>,
    pub apply: Apply<G>,
    pub weigh: fn(&G::View, Weighing) -> Choices,
}
