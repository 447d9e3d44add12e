//! What the simple bot knows: a position's worth, counted in pips. It stands in for absent players,
//! so it must stay a modest player, or leaving a game would pay.

use super::Backgammon;
use super::board::{BAR, HOME, OFF, Side, holding, mirrored, pips, span};
use crate::bits;

/// What holding each point is worth while there is contact.
const POINT: [f32; 26] = [
    0.0, 1.0, 3.0, 5.0, 7.5, 9.0, 9.0, 6.0, 4.5, 3.0, 2.5, 2.0, 1.0, 2.0, 1.0, 1.0, 1.5, 2.0, 4.0,
    4.0, 6.0, 5.5, 3.5, 2.0, 1.5, 0.0,
];
/// Half an average roll: what it is worth to be on turn.
const TEMPO: f32 = 4.0;
/// What owning the cube is worth, for each point at stake.
const CUBE_OWNED: f32 = 0.17;

/// How far ahead `own` is, having just moved.
pub fn lead(own: &Side, rival: &Side) -> f32 {
    let race = pips(rival) as f32 - pips(own) as f32 - TEMPO;
    let borne_off = 1.5 * (f32::from(own[OFF]) - f32::from(rival[OFF]));
    let (checkers, shooters) = (holding(own, 1), mirrored(holding(rival, 1)));
    if checkers.checked_ilog2() < Some(shooters.trailing_zeros()) {
        let outside = |side: &Side| side[7..].iter().sum::<u8>();
        return race + borne_off + f32::from(outside(rival)) - f32::from(outside(own));
    }
    let (points, rival_points) = (holding(own, 2), holding(rival, 2));
    let risk = |blot: usize| {
        let behind = |pips: usize| shooters & ((1 << blot) - 1) & !0 << blot.saturating_sub(pips);
        let chance = 0.24 * (behind(6).count_ones() as f32).min(2.5)
            + 0.07 * (behind(12).count_ones() as f32).min(2.0);
        chance * ((BAR - blot) as f32 + barred(rival_points))
    };
    let blots = checkers & !points & !(1 << BAR);
    race + borne_off + structure(points) - structure(rival_points)
        + f32::from(rival[BAR]) * barred(points)
        - f32::from(own[BAR]) * barred(rival_points)
        - bits(blots).map(risk).sum::<f32>()
}

/// What these points are worth together. Points in a row count for more.
fn structure(points: u32) -> f32 {
    let wall = points & span(2, 10);
    let rows = (wall & wall >> 1).count_ones() + (wall & wall >> 1 & wall >> 2).count_ones();
    bits(points).map(|point| POINT[point]).sum::<f32>() + 1.5 * rows as f32
}

/// What a checker on the bar loses against these points.
fn barred(points: u32) -> f32 {
    3.0 + 0.6 * (points & HOME).count_ones().pow(2) as f32
}

/// The prospects of the slot on turn, from -1 for a sure loss to 1 for a sure win.
fn prospects(game: &Backgammon) -> f32 {
    let (mover, other) = (&game.checkers[game.turn], &game.checkers[1 - game.turn]);
    let length = (pips(mover) + pips(other)) as f32;
    (-lead(other, mover) / (3.0 + 0.1 * length)).tanh()
}

pub fn rate_double(game: &Backgammon) -> f32 {
    match game.double_can_gain() {
        true => prospects(game) - 0.5,
        false => -1.0,
    }
}

pub fn rate_take(game: &Backgammon) -> f32 {
    match game.pass_loses_all() {
        true => 1.0,
        false => 0.5 + CUBE_OWNED - prospects(game),
    }
}
