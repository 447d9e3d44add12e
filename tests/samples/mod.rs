//! Small games that use what the shipped ones do not. The tests of the rules, of the table and of
//! the whole server share them.

mod clues;
mod lever;
mod market;

pub use clues::Clues;
pub use lever::Lever;
pub use market::Market;
