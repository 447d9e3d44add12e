//! A word game for two teams: text, guesses as side moves, a stage's own time and a default move.
//!
//! Slots 0 and 1 know which words are whose, and give clues. Any other member of the team guesses.

use croupier_rules::prelude::*;

const WORDS: [&str; 6] = ["anchor", "bridge", "candle", "desert", "engine", "forest"];
const SAMPLES: [&str; 4] = ["anchor", "ship", "light", "дерево"];
const ROUNDS: u32 = 6;

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clues {
    slots: usize,
    words: Vec<String>,
    /// By word: its team, once it has been guessed.
    found: Vec<Option<usize>>,
    /// By word: its team. Empty in the view of those who guess.
    key: Vec<usize>,
    team: usize,
    clue: String,
    round: u32,
}

impl Clues {
    fn guessers(&self) -> Slots {
        (self.team + 2..self.slots).step_by(2).collect()
    }

    fn next_team(&mut self) -> Next {
        (self.team, self.round) = (1 - self.team, self.round + 1);
        let is_over = self.round == ROUNDS || (0..2).any(|team| self.score(team) == 3);
        Next::To(if is_over { FINISHED } else { Hinting::ID })
    }
}

impl Game for Clues {
    const NAME: &str = "clues";
    const SLOTS: RangeInclusive<usize> = 4..=6;
    const STAGES: &[AnyStage<Self>] = &[stage(Hinting), stage(Guessing)];
    const ON_TIMEOUT: OnTimeout = OnTimeout::DefaultMove;
    type Options = NoOptions;
    type View = Self;
    type Event = ();

    fn new(_: NoOptions, slots: usize, rng: &mut Rng) -> Self {
        let mut key = [0, 1].repeat(3);
        key.shuffle(rng);
        Self {
            slots,
            words: WORDS.map(String::from).into(),
            found: vec![None; WORDS.len()],
            key,
            team: 0,
            clue: String::new(),
            round: 0,
        }
    }

    fn view(&self, viewer: Option<Slot>) -> Self {
        let mut view = self.clone();
        view.key.retain(|_| matches!(viewer, Some(0 | 1)));
        view
    }

    fn score(&self, slot: Slot) -> i64 {
        self.found
            .iter()
            .filter(|&&team| team == Some(slot % 2))
            .count() as i64
    }

    fn team(slot: Slot, _slots: usize) -> Option<usize> {
        Some(slot % 2)
    }

    fn sample(view: &Self, _: Slot, rng: &mut Rng) -> Option<Self> {
        let mut game = view.clone();
        if game.key.is_empty() {
            let left = |team| vec![team; 3 - view.score(team) as usize];
            let mut rest = [left(0), left(1)].concat();
            rest.shuffle(rng);
            game.key = view
                .found
                .iter()
                .flat_map(|team| team.or_else(|| rest.pop()))
                .collect();
        }
        Some(game)
    }
}

struct Hinting;

impl Stage<Clues> for Hinting {
    const ID: &str = "hinting";
    const NEXT: &[&str] = &[Guessing::ID];
    const VERBS: &[&str] = &["clue"];
    type Move = String;

    fn awaits(game: &Clues) -> Awaits {
        Awaits::Turn(game.team)
    }

    fn build(view: &Clues, ask: &mut Ask) -> Asked<String> {
        ask.pick("verb", Self::VERBS)?;
        ask.text("clue", 1..=12, SAMPLES, |clue| {
            match view.words.contains(&clue.to_lowercase()) {
                true => Err(Reason::new("on_the_table", "that word is on the table")),
                false => Ok(()),
            }
        })
    }

    fn apply(game: &mut Clues, _: Slot, clue: String, cx: &mut Context<Clues>) -> Next {
        cx.announce_move();
        game.clue = clue;
        Next::To(Guessing::ID)
    }
}

struct Guessing;

impl Stage<Clues> for Guessing {
    const ID: &str = "guessing";
    const NEXT: &[&str] = &[Hinting::ID, FINISHED];
    const VERBS: &[&str] = &["pass"];
    const TIME: Option<Duration> = Some(Duration::from_secs(90));
    const SIDE_MOVES: Option<AnySideMoves<Clues>> = side_moves(Guesses);
    type Move = ();

    fn awaits(game: &Clues) -> Awaits {
        Awaits::Turn(game.team + 2)
    }

    fn build(_: &Clues, ask: &mut Ask) -> Asked<()> {
        ask.pick("verb", Self::VERBS).map(drop)
    }

    fn apply(game: &mut Clues, _: Slot, (): (), cx: &mut Context<Clues>) -> Next {
        cx.announce_move();
        game.next_team()
    }

    fn default_move(_: &Clues, _: Slot) -> Option<Vec<String>> {
        Some(vec!["pass".into()])
    }
}

struct Guesses;

impl SideMoves<Clues> for Guesses {
    const VERBS: &[&str] = &["guess"];
    type Move = usize;

    fn build(view: &Clues, ask: &mut Ask) -> Asked<usize> {
        ask.pick("verb", view.guessers().has(ask.slot()).then_some("guess"))?;
        let open = (0..WORDS.len()).filter(|&word| view.found[word].is_none());
        ask.labelled(|&word: &usize| WORDS[word]).pick("word", open)
    }

    fn apply(game: &mut Clues, _: Slot, word: usize, cx: &mut Context<Clues>) -> Next {
        cx.announce_move();
        game.found[word] = Some(game.key[word]);
        match game.key[word] == game.team && game.score(game.team) < 3 {
            true => Next::Stay,
            false => game.next_team(),
        }
    }

    fn rate(_: &Clues, _: Slot, _: &usize) -> f32 {
        1.0
    }

    fn invites(game: &Clues) -> Slots {
        game.guessers()
    }
}
