//! A trading game: setups, amounts, offers as side moves, and undo.
//!
//! Each player brings a secret wish for one good, and scores what they hold of it. A turn has up to
//! three actions.

use croupier_rules::prelude::*;

const GOODS: [&str; 3] = ["wood", "ore", "wool"];
const ACTIONS_A_TURN: u32 = 3;
const ROUNDS: usize = 3;

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Wish {
    /// The good that you score: wood, ore or wool.
    good: String,
    /// A note to yourself.
    #[serde(default)]
    note: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    from: Slot,
    to: Slot,
    give: usize,
    take: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Market {
    /// By slot, and then by good.
    stocks: Vec<[u32; 3]>,
    /// A view has only the viewer's own.
    wishes: Vec<Option<Wish>>,
    /// The good in a closed crate. A view has none.
    hidden: Option<usize>,
    offer: Option<Offer>,
    turns: usize,
    actions: u32,
}

impl Market {
    fn wanted(&self, slot: Slot) -> Option<usize> {
        let wish = self.wishes[slot].as_ref()?;
        GOODS.iter().position(|good| *good == wish.good)
    }

    fn can_settle(&self, offer: Offer) -> bool {
        self.stocks[offer.from][offer.give] > 0 && self.stocks[offer.to][offer.take] > 0
    }
}

impl SeatSetup<Market> for Wish {
    fn standard(_: &NoOptions, rng: &mut Rng) -> Self {
        let (good, note) = (GOODS[rng.random_range(0..3)].to_owned(), String::new());
        Self { good, note }
    }

    fn check(&self, _: &NoOptions) -> Result<(), String> {
        match GOODS.contains(&&*self.good) {
            true => Ok(()),
            false => Err(format!("nobody sells {}", self.good)),
        }
    }

    fn apply(self, game: &mut Market, slot: Slot, _: &mut Rng) {
        game.wishes[slot] = Some(self);
    }
}

impl Game for Market {
    const NAME: &str = "market";
    const SLOTS: RangeInclusive<usize> = 2..=3;
    const STAGES: &[AnyStage<Self>] = &[stage(Acting)];
    const SETUP: Option<AnySeatSetup<Self>> = seat_setup::<Self, Wish>();
    const UNDO: bool = true;
    type Options = NoOptions;
    type View = Self;
    type Event = ();

    fn new(_: NoOptions, slots: usize, rng: &mut Rng) -> Self {
        Self {
            stocks: vec![[1; 3]; slots],
            wishes: vec![None; slots],
            hidden: Some(rng.random_range(0..3)),
            offer: None,
            turns: 0,
            actions: 0,
        }
    }

    fn view(&self, viewer: Option<Slot>) -> Self {
        let own = |slot| {
            self.wishes
                .get(slot)
                .filter(|_| Some(slot) == viewer)?
                .clone()
        };
        Self {
            wishes: (0..self.wishes.len()).map(own).collect(),
            hidden: None,
            ..self.clone()
        }
    }

    fn score(&self, slot: Slot) -> i64 {
        self.wanted(slot)
            .map_or(0, |good| self.stocks[slot][good].into())
    }

    fn sample(view: &Self, _: Slot, rng: &mut Rng) -> Option<Self> {
        let mut game = view.clone();
        game.hidden = Some(rng.random_range(0..3));
        for wish in &mut game.wishes {
            wish.get_or_insert_with(|| Wish::standard(&NoOptions {}, rng));
        }
        Some(game)
    }
}

fn ask_good(ask: &mut Ask, name: &'static str, offered: impl Fn(usize) -> bool) -> Asked<usize> {
    let good = ask.pick(
        name,
        (0..3).filter(|&good| offered(good)).map(|good| GOODS[good]),
    )?;
    Ok(GOODS.iter().position(|known| *known == good).unwrap())
}

#[derive(PartialEq)]
enum Action {
    Take(usize),
    /// A good at random.
    Roll,
    /// A good of the kind in the crate.
    Open,
    Discard(Vec<(&'static str, u32)>),
    End,
}

struct Acting;

impl Stage<Market> for Acting {
    const ID: &str = "acting";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["take", "roll", "open", "discard", "end"];
    const SIDE_MOVES: Option<AnySideMoves<Market>> = side_moves(Trading);
    type Move = Action;

    fn awaits(game: &Market) -> Awaits {
        Awaits::Turn(game.turns % game.stocks.len())
    }

    fn build(view: &Market, ask: &mut Ask) -> Asked<Action> {
        let stock = view.stocks[ask.slot()];
        let is_open = |&&verb: &&&str| verb != "discard" || stock.iter().sum::<u32>() >= 2;
        Ok(
            match *ask.pick("verb", Self::VERBS.iter().filter(is_open))? {
                "take" => Action::Take(ask_good(ask, "good", |_| true)?),
                "roll" => Action::Roll,
                "open" => Action::Open,
                "discard" => {
                    Action::Discard(ask.amounts("goods", 2..=2, GOODS.into_iter().zip(stock))?)
                }
                _ => Action::End,
            },
        )
    }

    fn apply(game: &mut Market, slot: Slot, action: Action, cx: &mut Context<Market>) -> Next {
        cx.announce_move();
        if action != Action::Open {
            cx.allow_undo();
        }
        game.actions += 1;
        let stock = &mut game.stocks[slot];
        match action {
            Action::Take(good) => stock[good] += 1,
            Action::Roll => stock[cx.rng.random_range(0..3)] += 1,
            Action::Open => stock[game.hidden.unwrap()] += 1,
            Action::Discard(amounts) => {
                for (good, held) in GOODS.iter().zip(stock) {
                    *held -= amounts.iter().find(|(of, _)| of == good).map_or(0, |a| a.1);
                }
            }
            Action::End => game.actions = ACTIONS_A_TURN,
        }
        if game.actions == ACTIONS_A_TURN {
            (game.turns, game.actions) = (game.turns + 1, 0);
        }
        let is_over = game.turns == ROUNDS * game.stocks.len();
        if is_over {
            Next::To(FINISHED)
        } else {
            Next::Stay
        }
    }

    fn rate(view: &Market, slot: Slot, action: &Action) -> f32 {
        f32::from(matches!(action, Action::Take(good) if view.wanted(slot) == Some(*good)))
    }
}

#[derive(PartialEq)]
enum Trade {
    Offer(Offer),
    Accept(Offer),
    Decline,
}

struct Trading;

impl SideMoves<Market> for Trading {
    const VERBS: &[&str] = &["offer", "accept", "decline"];
    type Move = Trade;

    fn build(view: &Market, ask: &mut Ask) -> Asked<Trade> {
        let from = ask.slot();
        let received = view.offer.filter(|offer| offer.to == from);
        let is_open = |&&verb: &&&str| match verb {
            "offer" => view.stocks[from] != [0; 3],
            "accept" => received.is_some_and(|offer| view.can_settle(offer)),
            _ => received.is_some(),
        };
        match (
            *ask.pick("verb", Self::VERBS.iter().filter(is_open))?,
            received,
        ) {
            ("accept", Some(offer)) => {
                // The terms are among the keys, so that no newer offer is accepted by mistake.
                ask_good(ask, "get", |good| good == offer.give)?;
                ask_good(ask, "give", |good| good == offer.take)?;
                Ok(Trade::Accept(offer))
            }
            ("decline", _) => Ok(Trade::Decline),
            _ => {
                let to = ask.player("to", Slots::all(view.stocks.len()).without(from).iter())?;
                let give = ask_good(ask, "give", |good| view.stocks[from][good] > 0)?;
                let take = ask_good(ask, "get", |good| good != give)?;
                Ok(Trade::Offer(Offer {
                    from,
                    to,
                    give,
                    take,
                }))
            }
        }
    }

    fn apply(game: &mut Market, _: Slot, trade: Trade, cx: &mut Context<Market>) -> Next {
        cx.announce_move();
        cx.allow_undo();
        game.offer = None;
        match trade {
            Trade::Offer(offer) => game.offer = Some(offer),
            Trade::Accept(Offer {
                from,
                to,
                give,
                take,
            }) => {
                for (giver, taker, good) in [(from, to, give), (to, from, take)] {
                    game.stocks[giver][good] -= 1;
                    game.stocks[taker][good] += 1;
                }
            }
            Trade::Decline => {}
        }
        Next::Stay
    }

    fn rate(view: &Market, slot: Slot, trade: &Trade) -> f32 {
        match trade {
            Trade::Accept(offer) if view.wanted(slot) == Some(offer.give) => 2.0,
            Trade::Decline => 1.0,
            _ => 0.0,
        }
    }
}
