//! Pages of a listing. A token holds the key of the last row sent, so a deep page costs no more than the first.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use croupier_proto::Refusal;

const DEFAULT_SIZE: usize = 50;
const MAX_SIZE: usize = 200;

/// A request for one page of rows whose key is `N` numbers.
#[derive(Debug)]
pub struct Page<const N: usize> {
    size: usize,
    /// The key of the last row of the page before.
    pub after: Option<[i64; N]>,
}

impl<const N: usize> Page<N> {
    /// A `page_size` over the limit is lowered to it.
    pub fn new(page_size: u32, page_token: &str) -> Result<Self, Refusal> {
        let size = match page_size as usize {
            0 => DEFAULT_SIZE,
            asked => asked.min(MAX_SIZE),
        };
        let malformed = || Refusal::invalid("page_token", "is not a next_page_token of this list");
        let after = match page_token.trim() {
            "" => None,
            token => Some(decode(token).ok_or_else(malformed)?),
        };
        Ok(Self { size, after })
    }

    /// How many rows to fetch: one more than fit, to learn whether another page follows.
    pub fn limit(&self) -> i64 {
        self.size as i64 + 1
    }

    /// Cuts the fetched rows to the page's size, and returns its `next_page_token`.
    pub fn finish<T>(&self, rows: &mut Vec<T>, key: impl FnOnce(&T) -> [i64; N]) -> String {
        if rows.len() <= self.size {
            return String::new();
        }
        rows.truncate(self.size);
        Self::token(key(&rows[self.size - 1]))
    }

    /// The token of the page that follows the row with this key.
    pub fn token(key: [i64; N]) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(key.map(i64::to_be_bytes).as_flattened())
    }
}

fn decode<const N: usize>(token: &str) -> Option<[i64; N]> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).ok()?;
    let (words, []) = bytes.as_chunks::<8>() else {
        return None;
    };
    Some(
        <[[u8; 8]; N]>::try_from(words)
            .ok()?
            .map(i64::from_be_bytes),
    )
}

#[cfg(test)]
mod tests {
    use super::Page;

    #[test]
    fn a_token_leads_on_from_the_last_row() {
        let mut rows = vec![7, -8, 9];
        let first = Page::<2>::new(2, "").unwrap();
        let token = first.finish(&mut rows, |&row| [row, i64::MAX]);
        assert_eq!(rows, [7, -8]);
        let second = Page::<2>::new(2, &token).unwrap();
        assert_eq!(second.after, Some([-8, i64::MAX]));
        assert_eq!(second.finish(&mut rows, |&row| [row, 0]), "");
    }

    #[test]
    fn the_size_has_a_default_and_a_ceiling() {
        let limits = [0, 1, u32::MAX].map(|size| Page::<1>::new(size, "").unwrap().limit());
        assert_eq!(limits, [51, 2, 201]);
    }

    #[test]
    fn a_foreign_token_is_refused() {
        for token in ["?", "AAAA", "AAAAAAAAAAA", &"A".repeat(23), "\0"] {
            let refusal = Page::<2>::new(0, token).unwrap_err();
            assert_eq!(refusal.get("field"), Some("page_token"), "{token:?}");
        }
    }
}
