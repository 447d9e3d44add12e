//! Hashing passwords with Argon2id. Only a few threads do it, so that a flood of sign-ins leaves CPU
//! for play.

use std::{ops::RangeInclusive, sync::Arc, thread::available_parallelism};

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use croupier_proto::{Reason, Refusal};
use rand::seq::IndexedRandom;
use tokio::{sync::Semaphore, task::spawn_blocking};
use unicode_normalization::UnicodeNormalization;

const LENGTH: RangeInclusive<usize> = 8..=256;
const MAX_THREADS: usize = 4;
const MAX_WAITING: usize = 128;

pub struct Passwords {
    waiting: Semaphore,
    threads: Arc<Semaphore>,
}

impl Passwords {
    pub fn new() -> Self {
        let cores = available_parallelism().map_or(1, usize::from);
        Self {
            waiting: Semaphore::new(MAX_WAITING),
            threads: Arc::new(Semaphore::new((cores / 2).clamp(1, MAX_THREADS))),
        }
    }

    pub async fn hash(&self, password: String) -> Result<String, Refusal> {
        self.run(move || hash(&password)).await
    }

    /// Takes as long without a `stored` hash, so that time does not tell which names exist.
    pub async fn verify(&self, typed: &str, stored: Option<String>) -> Result<bool, Refusal> {
        let password = normalise(typed);
        self.run(
            move || match stored.and_then(|text| PasswordHash::new(&text).ok()) {
                Some(stored) => Argon2::default()
                    .verify_password(password.as_bytes(), &stored)
                    .is_ok(),
                None => {
                    std::hint::black_box(hash(&password));
                    false
                }
            },
        )
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let _place = self.waiting.try_acquire().map_err(|_| {
            let message = "too many passwords are being checked: try again in a moment";
            Refusal::new(Reason::RateLimited, message).with("rule", "password_checks")
        })?;
        // The permit goes with the work, which runs on even if the client hangs up.
        let thread = self.threads.clone().acquire_owned().await;
        let done = spawn_blocking(move || (work(), drop(thread)).0).await;
        done.map_err(|_| Refusal::unavailable("the password could not be checked"))
    }
}

/// A new password in the form that is hashed.
pub fn clean(field: &str, typed: &str) -> Result<String, Refusal> {
    let password = normalise(typed);
    if !LENGTH.contains(&password.chars().count()) {
        let (min, max) = LENGTH.into_inner();
        let problem = format_args!("must be from {min} to {max} characters long");
        return Err(Refusal::invalid(field, problem));
    }
    Ok(password)
}

/// A random password of 80 bits that is easy to copy by hand, and its hash.
pub fn generate() -> (String, String) {
    const SYMBOLS: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let symbol = |_| SYMBOLS.choose(&mut rand::rng()).copied().map(char::from);
    let groups = [(); 4].map(|()| (0..4).filter_map(symbol).collect::<String>());
    let password = groups.join("-");
    let hash = hash(&password);
    (password, hash)
}

/// Normalises a password, since keyboards differ in how they compose the same letters. A longer one is
/// cut to one character past the limit, which still matches no stored password.
fn normalise(typed: &str) -> String {
    typed.nfkc().take(LENGTH.end() + 1).collect()
}

fn hash(password: &str) -> String {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.expect("the default parameters suit any short password")
        .to_string()
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn only_the_same_password_verifies_however_it_is_composed() {
        let passwords = Passwords::new();
        let stored = passwords
            .hash(clean("password", "crème brûlée").unwrap())
            .await
            .unwrap();
        assert!(stored.starts_with("$argon2id$"));
        for (typed, right) in [("cre\u{300}me brûlée", true), ("Crème brûlée", false)] {
            assert_eq!(
                passwords.verify(typed, Some(stored.clone())).await,
                Ok(right)
            );
        }
        assert_eq!(passwords.verify("crème brûlée", None).await, Ok(false));
    }

    #[tokio::test]
    async fn a_full_queue_refuses_at_once() {
        let passwords = Passwords::new();
        passwords.threads.forget_permits(MAX_THREADS);
        let check = || Box::pin(tokio::task::unconstrained(passwords.verify("secret", None)));
        let mut queue: Vec<_> = (0..MAX_WAITING).map(|_| check()).collect();
        assert!(queue.iter_mut().all(|check| check.now_or_never().is_none()));
        let refusal = check().now_or_never().unwrap().unwrap_err();
        assert_eq!(refusal.reason, Reason::RateLimited);
    }
}
