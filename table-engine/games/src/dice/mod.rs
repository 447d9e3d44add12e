//! Dice: conquer a map by rolling the dice that stand on it against a neighbour's.

mod bot;
mod map;
mod stages;
mod view;

use croupier_rules::prelude::*;
use smallvec::SmallVec;

pub use map::{Drawing, Map, TERRITORIES, Territory};
use stages::Attacking;
use view::Player;
pub use view::View;

use crate::{bits, is_default};

const MAX_SLOTS: usize = 8;
/// The most dice that one territory can hold.
const MAX_DICE: u8 = 8;
const MAX_STOCK: u8 = 32;
/// The extra dice that make up for moving later. There is a row for each number of players from two
/// to eight, in the order of play. docs/bots-strength.md has the shares of wins that they give.
const HANDICAPS: [&[u8]; MAX_SLOTS - 1] = [
    &[0, 7],
    &[0, 3, 4],
    &[0, 1, 2, 3],
    &[0, 1, 1, 2, 2],
    &[0, 0, 1, 1, 1, 1],
    &[0, 0, 0, 1, 1, 2, 2],
    &[0, 0, 1, 1, 1, 2, 2, 2],
];

type Roll = SmallVec<[u8; MAX_DICE as usize]>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// After this many turns each, the survivors are ranked by their territories.
    pub max_rounds: Within<1, 500>,
}

impl Default for Options {
    fn default() -> Self {
        let max_rounds = Within(40);
        Self { max_rounds }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// `owners` and `dice` are by territory. The slot `first` begins each round.
    BoardDealt {
        owners: [u8; TERRITORIES],
        dice: [u8; TERRITORIES],
        first: Slot,
    },
    Attacked(Battle),
    /// The event's slot has lost its last territory.
    Eliminated {},
    /// `added` has a territory for each new die, and `stock` is what found no room.
    TurnEnded {
        added: Vec<u8>,
        stock: u8,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Battle {
    pub from: usize,
    pub to: usize,
    pub attacker: Slot,
    pub defender: Slot,
    /// The attacker's dice.
    #[schemars(with = "Vec<u8>")]
    pub attack: Roll,
    #[schemars(with = "Vec<u8>")]
    pub defense: Roll,
    pub won: bool,
}

/// Conquest of a map by dice, for two to eight. Nothing in it is secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dice {
    #[serde(
        serialize_with = "Map::write_seed",
        deserialize_with = "Map::read_seed"
    )]
    #[doc(hidden)]
    pub map: Map,
    /// By slot: a bit for each territory held.
    #[doc(hidden)]
    pub lands: SmallVec<[u32; MAX_SLOTS]>,
    /// The dice on each territory.
    #[doc(hidden)]
    pub dice: [u8; TERRITORIES],
    /// By slot: the dice that wait for room.
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub stocks: [u8; MAX_SLOTS],
    /// The eliminated slots, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub out: SmallVec<[u8; MAX_SLOTS]>,
    /// The slot that begins each round.
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub first: Slot,
    #[doc(hidden)]
    pub turn: Slot,
    #[doc(hidden)]
    pub round: u32,
    #[doc(hidden)]
    pub max_rounds: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub last_battle: Option<Battle>,
}

impl Dice {
    fn owner(&self, territory: usize) -> Slot {
        let owner = self
            .lands
            .iter()
            .position(|land| land >> territory & 1 == 1);
        owner.expect("every territory has an owner")
    }

    fn owners(&self) -> [u8; TERRITORIES] {
        let mut owners = [0; TERRITORIES];
        for (slot, &land) in (0..).zip(&self.lands) {
            bits(land).for_each(|territory| owners[territory] = slot);
        }
        owners
    }

    /// The slots in the order of a round.
    fn order(&self) -> impl DoubleEndedIterator<Item = Slot> + Clone + use<> {
        (self.first..self.lands.len()).chain(0..self.first)
    }

    /// The size of the largest connected group within `land`.
    fn largest_group(&self, mut land: u32) -> u8 {
        let mut largest = 0;
        while land.count_ones() > largest {
            let (before, mut edge) = (land, land & land.wrapping_neg());
            while edge != 0 {
                land &= !edge;
                edge = land & bits(edge).fold(0, |near, at| near | self.map.neighbors(at));
            }
            largest = largest.max((before ^ land).count_ones());
        }
        largest as u8
    }

    /// Drops up to `count` dice at random on the slot's territories, and returns where they fell.
    fn scatter(&mut self, slot: Slot, count: u8, rng: &mut Rng) -> Vec<u8> {
        let with_room = bits(self.lands[slot]).filter(|&at| self.dice[at] < MAX_DICE);
        let mut with_room: SmallVec<[usize; 32]> = with_room.collect();
        let mut added = Vec::with_capacity(count.into());
        while added.len() < count.into() && !with_room.is_empty() {
            let index = rng.random_range(0..with_room.len());
            let territory = with_room[index];
            added.push(territory as u8);
            self.dice[territory] += 1;
            if self.dice[territory] == MAX_DICE {
                with_room.swap_remove(index);
            }
        }
        added
    }
}

impl Game for Dice {
    const NAME: &str = "dice";
    const SLOTS: RangeInclusive<usize> = 2..=MAX_SLOTS;
    const EQUAL_SLOTS: bool = true;
    /// A game of one round can end after one move, which should not raise a rating.
    const RATED_AFTER: Option<u32> = Some(10);
    const STAGES: &[AnyStage<Self>] = &[stage(Attacking)];
    const SEARCH: Search = Search {
        budget: 40_000,
        candidates: 8,
        horizon: 2,
    };

    type Options = Options;
    type View = View;
    type Event = Event;

    /// Who begins is drawn. Those who move later get more dice, and the odd territories.
    fn new(options: Options, slots: usize, rng: &mut Rng) -> Self {
        let first = rng.random_range(0..slots);
        let mut game = Self {
            map: Map::new(rng.random()),
            lands: SmallVec::from_elem(0, slots),
            dice: [1; TERRITORIES],
            stocks: [0; MAX_SLOTS],
            out: SmallVec::new(),
            first,
            turn: first,
            round: 1,
            max_rounds: options.max_rounds.0,
            last_battle: None,
        };
        let mut territories: [usize; TERRITORIES] = std::array::from_fn(|index| index);
        territories.shuffle(rng);
        for (slot, territory) in game.order().rev().cycle().zip(territories) {
            game.lands[slot] |= 1 << territory;
        }
        for (slot, handicap) in game.order().zip(HANDICAPS[slots - 2]) {
            let spare = 3 * (TERRITORIES / slots) as u32 - game.lands[slot].count_ones();
            game.scatter(slot, spare as u8 + handicap, rng);
        }
        game
    }

    fn view(&self, _viewer: Option<Slot>) -> View {
        View(self.clone())
    }

    /// A survivor scores its territories. An eliminated slot scores below zero, and lower the
    /// sooner it went out.
    fn score(&self, slot: Slot) -> i64 {
        match self.out.iter().position(|&out| usize::from(out) == slot) {
            Some(order) => order as i64 - self.out.len() as i64,
            None => self.lands[slot].count_ones().into(),
        }
    }

    fn is_out(&self, slot: Slot) -> bool {
        self.lands[slot] == 0
    }

    /// Every attack uses up at least one of the dice that could attack.
    fn move_bound(&self) -> u32 {
        let turn = TERRITORIES as u32 * u32::from(MAX_DICE);
        self.max_rounds * self.lands.len() as u32 * turn
    }

    fn sample(view: &View, _slot: Slot, _rng: &mut Rng) -> Option<Self> {
        Some(view.0.clone())
    }

    fn worth(&self, slot: Slot) -> f32 {
        bot::share_of_strength(self, slot)
    }
}
