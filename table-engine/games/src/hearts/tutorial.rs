//! The tutor, who leads a newcomer through the first hand.

use croupier_rules::scripts::*;

/// The seed of a deal that gives the newcomer the queen of spades, the two top hearts, clubs to
/// follow with, and a short suit. Another player has the two of clubs, and cannot pass it to them.
/// A newcomer who follows the tutor's advice against simple bots does not take the queen.
pub const DEAL: u64 = 33_458;

#[rustfmt::skip]
pub fn script() -> Script {
    let first_hand = parallel([
        // A quick player sees only the first line of a lesson, so each lesson opens with what matters most.
        lesson([
            "Welcome to Hearts! Collect as few points as you can. Each heart that you take is 1 point, \
             and the queen of spades is 13.",
            "A hand begins with a pass. Choose three cards to give to the player on your left.",
        ]),
        hint("Pass your most dangerous cards: the queen of spades, and the ace and king of hearts."),
        // These are hints, which only the player sees. A lesson would tell everybody what was passed.
        choose([
            (event("cards_passed mine queen"), hint("Good. The queen is now somebody else's worry.")),
            (event("cards_passed mine"), hint("You kept the queen. Play her when a rival is sure to take the trick.")),
        ]),
        at_first("cards_passed mine", lesson([
            "Now everybody plays one card in turn. Those four cards are a trick.",
            "Whoever holds the two of clubs plays it first.",
        ])),
        at_first("turn mine follow", parallel([
            lesson(["Your turn. You must follow suit: play a card of the same suit as the first one."]),
            hint("The highest card of that suit takes the trick. The first trick is safe, so use up a high club."),
        ])),
        at_first("trick_taken", lesson([
            "The highest club took that trick, and leads the next. From now on, whoever cannot follow suit \
             may discard a heart or the queen, so play low.",
        ])),
        at_first("turn mine lead", hint(
            "You lead, and the others must follow. Low cards are safest. Hearts must wait until one has been played.",
        )),
        at_first("turn mine void", hint(
            "You have no card of that suit, so you cannot take this trick. Get rid of a dangerous card.",
        )),
        at_first("trick_taken * hearts", lesson([
            "That trick held hearts: 1 point each for the player who took it.",
        ])),
        choose([
            (event("trick_taken mine queen"), lesson(["You took the queen: 13 points. It happens to everybody."])),
            (event("trick_taken theirs queen"), lesson(["There goes the queen: 13 points, and not yours. Well avoided!"])),
        ]),
        never(),
    ]);
    // The praise waits for a command. The AI's moves are not commands, so a player who has left or
    // resigned gets none.
    let last_trick = choose([
        (command("play"), at_first("hand_scored", sequence([
            award("tutorial_finished"),
            lesson(["Well done, you have played a whole hand! Your hearts count 1 point each and the queen 13. \
                     The lowest score wins."]),
        ]))),
        (event("hand_scored"), nothing()),
    ]);
    parallel([
        race([wait_for(event("hand_scored")), first_hand]),
        sequence([repeat(12, wait_for(event("trick_taken"))), last_trick]),
    ])
}

/// A new lesson replaces the last, so the tutor keeps up with a player who is ahead.
const LESSON: &str = "lesson";

fn lesson<const N: usize>(texts: [&'static str; N]) -> Script {
    drive(LESSON, sequence(texts.map(narrate)))
}

fn at_first(cue: &'static str, then: Script) -> Script {
    sequence([wait_for(event(cue)), then])
}
