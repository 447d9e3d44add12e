//! What a hand is worth to a team.

use croupier_rules::prelude::*;

use super::NIL;

const POINTS_A_TRICK: i32 = 10;
const NIL_POINTS: i32 = 100;
/// Every so many bags cost a team the penalty.
pub const BAG_LIMIT: u8 = 10;
pub const BAG_PENALTY: i32 = 100;

/// A team's result in one hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Tally {
    /// The sum of the partners' bids.
    pub contract: u8,
    /// The tricks that count towards it. Those of a nil bidder do not.
    pub tricks: u8,
    /// New bags: tricks beyond the contract, and every trick of a nil bidder.
    pub bags: u8,
    /// Won or lost by nil bids.
    pub nil_points: i32,
    /// Lost for a tenth bag.
    pub penalty: i32,
    /// The change of the team's score, with all of the above.
    pub points: i32,
}

impl Tally {
    /// Scores a hand. `partners` has each one's bid and tricks, and `old_bags` is the team's count
    /// before the hand.
    pub fn of(partners: [(u8, u8); 2], old_bags: u8) -> Self {
        let mut tally = Self::default();
        for (bid, tricks) in partners {
            match (bid, tricks) {
                (NIL, 0) => tally.nil_points += NIL_POINTS,
                (NIL, _) => {
                    tally.nil_points -= NIL_POINTS;
                    tally.bags += tricks;
                }
                _ => {
                    tally.contract += bid;
                    tally.tricks += tricks;
                }
            }
        }
        tally.bags += tally.tricks.saturating_sub(tally.contract);
        tally.penalty = BAG_PENALTY * i32::from((old_bags + tally.bags) / BAG_LIMIT);
        let contract_points = match tally.tricks >= tally.contract {
            true => POINTS_A_TRICK * i32::from(tally.contract),
            false => -POINTS_A_TRICK * i32::from(tally.contract),
        };
        tally.points = contract_points + i32::from(tally.bags) + tally.nil_points - tally.penalty;
        tally
    }
}
