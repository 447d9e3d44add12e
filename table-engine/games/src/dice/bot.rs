//! What the bots know of dice: when to attack, and who is strong.

use croupier_rules::Slot;

use super::{Dice, MAX_DICE, Player};

/// Attack with more dice than the defender, or with a full stack, which has nothing to wait for.
/// The surest attack comes first.
pub fn rate_attack(game: &Dice, from: usize, to: usize) -> f32 {
    let (attack, defense) = (f32::from(game.dice[from]), f32::from(game.dice[to]));
    let full = f32::from(game.dice[from] == MAX_DICE);
    (attack - defense + full - 0.5) / (attack + defense).sqrt()
}

/// The slot's share of all the players' strength, from 0 to 1. Dice count, and so does the income
/// from connected territories.
pub fn share_of_strength(game: &Dice, slot: Slot) -> f32 {
    let strength = |slot: Slot| {
        let player = Player::of(game, slot);
        let income = 3.0 * f32::from(player.largest_group) + player.territories as f32;
        f32::from(player.dice) + 0.5 * f32::from(player.stock) + income
    };
    strength(slot) / (0..game.lands.len()).map(strength).sum::<f32>()
}
