use cozy_chess::Move;
use cozy_chess::util::display_san_move;
use croupier_rules::prelude::*;

use super::offers::Offers;
use super::{Chess, Ending, Event, View, bot, fen, moves};

/// The whole game: White and Black move in turn.
pub struct Playing;

impl Stage<Chess> for Playing {
    const ID: &str = "playing";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["move"];
    const SIDE_MOVES: Option<AnySideMoves<Chess>> = side_moves(Offers);
    type Move = Move;

    fn awaits(game: &Chess) -> Awaits {
        Awaits::Turn(game.turn())
    }

    fn build(view: &View, ask: &mut Ask) -> Asked<Move> {
        ask.pick("verb", Self::VERBS)?;
        moves::ask_move(view.game.fen.board(), ask)
    }

    fn apply(game: &mut Chess, slot: Slot, chosen: Move, cx: &mut Context<Chess>) -> Next {
        let before = game.fen.board().clone();
        let san = display_san_move(&before, chosen).to_string();
        let [from, to] = [chosen.from, moves::landing(&before, chosen)].map(|it| it.to_string());
        game.fen = game.fen.after(chosen);
        game.record.push(&before, &san);
        game.last_move = Some([from.clone(), to.clone()]);
        match game.fen.board().halfmove_clock() {
            0 => game.seen.clear(),
            _ => game.seen.push(fen::key(&before)),
        }
        // To move is to decline the rival's offer of a draw. One's own offer stands.
        game.draw_offer.take_if(|offerer| *offerer != slot);
        game.offers[slot] = 0;
        let moved = Event::PieceMoved {
            from,
            to,
            promotion: chosen.promotion.map(char::from),
            san,
            fen: game.fen.clone(),
        };
        cx.emit(slot, moved);
        match Ending::of(game.fen.board(), &game.seen) {
            Some(ending) => game.end(ending, cx),
            None => Next::Stay,
        }
    }

    fn rate(view: &View, _: Slot, chosen: &Move) -> f32 {
        bot::rate(&view.game, *chosen)
    }

    fn evaluate(view: &View, _: Slot, chosen: &Move, closely: bool) -> Option<f32> {
        Some(bot::look_ahead(&view.game, *chosen, closely))
    }
}
