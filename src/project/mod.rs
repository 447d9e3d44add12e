//! The commands for a folder that holds a game in TypeScript: `new`, `test` and `publish`.

pub mod bundle;
pub mod check;
pub mod new;
pub mod publish;
pub mod test;
