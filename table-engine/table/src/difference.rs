//! A state written as its difference from the one before. Every later release reads this form.
//!
//! A difference is a list of edits. Each is some new bytes, and then a piece of the old state:
//! the number of new bytes, those bytes, the length of the piece, and how far the piece starts from
//! where the last one ended. Numbers are protobuf's varints, and the last is doubled, plus one if
//! the piece starts earlier.
//!
//! LZ4 looks back only 64 KiB, and Zstandard takes longer than the rest of a move. This relies on
//! what they cannot: two states of one table are nearly aligned.

/// The shortest piece that is worth an edit.
const WORD: usize = 8;
/// The search tries every so many places in the new state, and extends what it finds backwards.
const STRIDE: usize = 4;
/// How far a piece is looked for, before and after the end of the last one.
const BEHIND: usize = 16;
const AHEAD: usize = 32;
/// Up to this many bytes of edits, a piece that lies in line with the last is taken with no search for
/// a longer one. In a state that repeats itself, that choice could go wrong again and again.
const HASTY_UNTIL: usize = 128;
/// After this many bytes of edits with no long piece among them, the whole old state is searched.
const LOST_AFTER: usize = 256;
const LONG_PIECE: usize = 64;
/// That search knows blocks of this size, at a distance that has no factor in common with `STRIDE`.
const BLOCK: usize = 32;
const BLOCK_DISTANCE: usize = 15;

pub(crate) fn write(old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut edits = Vec::with_capacity(LOST_AFTER);
    // The ends of the last piece, and the size of the edits after the last long one.
    let (mut old_end, mut new_end, mut aligned_at) = (0, 0, 0);
    let (mut at, mut blocks) = (0, None);
    while let Some(word) = new.get(at..).and_then(<[u8]>::first_chunk::<WORD>) {
        // Most changes keep a value's length, and searching for each takes longer than all else here.
        let is_hasty = edits.len() < HASTY_UNTIL;
        let in_line = Some(old_end + at - new_end).filter(|_| is_hasty);
        let in_line =
            in_line.filter(|&from| old.get(from..).is_some_and(|old| old.starts_with(word)));
        let may_wait = is_hasty && at < new_end + 2 * STRIDE;
        let places = if in_line.is_some() || may_wait {
            0
        } else {
            BEHIND + AHEAD
        };
        let first = usize::saturating_sub(old_end, BEHIND);
        let near = (first..).zip(old[first..].array_windows::<WORD>().take(places));
        let near = near.filter_map(|(from, other)| (other == word).then_some(from));
        let is_lost = edits.len() - aligned_at + at - new_end > LOST_AFTER;
        let far = new[at..].first_chunk().filter(|_| is_lost);
        let far = far.and_then(|block| blocks.get_or_insert_with(|| index(old)).get(block));
        let pieces = near.chain(in_line).chain(far.copied());
        let longest = pieces.map(|from| (common_length(&old[from..], &new[at..]), from));
        let Some((length, from)) = longest.max() else {
            at += STRIDE;
            continue;
        };
        let before = new[new_end..at].iter().rev().zip(old[..from].iter().rev());
        let earlier = before.take_while(|(new, old)| new == old).count();
        put_bytes(&new[new_end..at - earlier], &mut edits);
        put_number(earlier + length, &mut edits);
        let start = from - earlier;
        let distance = 2 * start.abs_diff(old_end) + usize::from(start < old_end);
        put_number(distance, &mut edits);
        at += length;
        (old_end, new_end) = (from + length, at);
        if length >= LONG_PIECE {
            aligned_at = edits.len();
        }
    }
    if new_end < new.len() {
        put_bytes(&new[new_end..], &mut edits);
        edits.extend([0, 0]);
    }
    edits
}

/// `None` if the edits do not fit `old`, or give more than `limit` bytes.
pub(crate) fn apply(old: &[u8], mut edits: &[u8], limit: usize) -> Option<Vec<u8>> {
    let (mut new, mut old_end) = (Vec::with_capacity(old.len() + edits.len()), 0usize);
    while !edits.is_empty() {
        new.extend_from_slice(take_bytes(&mut edits)?);
        let (length, distance) = (take_number(&mut edits)?, take_number(&mut edits)?);
        let start = match distance % 2 {
            0 => old_end.checked_add(distance / 2)?,
            _ => old_end.checked_sub(distance / 2)?,
        };
        new.extend_from_slice(old.get(start..)?.get(..length)?);
        old_end = start + length;
        if new.len() > limit {
            return None;
        }
    }
    Some(new)
}

#[allow(clippy::disallowed_types, reason = "its order is never seen")]
fn index(old: &[u8]) -> std::collections::HashMap<&[u8; BLOCK], usize> {
    let blocks = old.array_windows().zip(0..);
    blocks.step_by(BLOCK_DISTANCE).collect()
}

fn common_length(one: &[u8], other: &[u8]) -> usize {
    let mut length = 0;
    for (&one, &other) in one.as_chunks().0.iter().zip(other.as_chunks().0) {
        match u64::from_le_bytes(one) ^ u64::from_le_bytes(other) {
            0 => length += WORD,
            bits => return length + bits.trailing_zeros() as usize / 8,
        }
    }
    let rest = one[length..].iter().zip(&other[length..]);
    length + rest.take_while(|(one, other)| one == other).count()
}

fn put_number(number: usize, out: &mut Vec<u8>) {
    prost::encode_length_delimiter(number, out).expect("a vector has room");
}

pub(crate) fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    put_number(bytes.len(), out);
    out.extend_from_slice(bytes);
}

fn take_number(input: &mut &[u8]) -> Option<usize> {
    prost::decode_length_delimiter(input).ok()
}

pub(crate) fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_number(input)?;
    input.split_off(..length)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    type Rng = croupier_rules::Rng;

    /// Also checks that the difference gives the new state back.
    fn size(old: &str, new: &str) -> usize {
        let edits = write(old.as_bytes(), new.as_bytes());
        let applied = apply(old.as_bytes(), &edits, usize::MAX);
        assert_eq!(applied.as_deref(), Some(new.as_bytes()));
        edits.len()
    }

    fn text(rng: &mut Rng, length: usize) -> String {
        (0..length).map(|_| rng.random_range('a'..='c')).collect()
    }

    #[test]
    fn any_change_to_any_state_is_read_back() {
        let mut rng = Rng::seed_from_u64(1);
        for _ in 0..1_000 {
            let length = rng.random_range(0..600);
            let old = text(&mut rng, length);
            let mut new = old.clone();
            for _ in 0..rng.random_range(0..6) {
                let start = rng.random_range(0..=new.len());
                let end = rng.random_range(start..=new.len().min(start + 400));
                let length = rng.random_range(0..400);
                new.replace_range(start..end, &text(&mut rng, length));
            }
            size(&old, &new);
        }
    }

    #[test]
    fn a_small_change_to_a_large_state_is_small() {
        let mut rng = Rng::seed_from_u64(2);
        let board: Vec<u8> = (0..32_000).map(|_| rng.random_range(0..3)).collect();
        let unit = |id| format!(r#"{{"id":{id},"kind":"archer","health":10,"moved":false}}"#);
        let units: Vec<_> = (0..1_200).map(unit).collect();
        let state = |log: &str, units: &[String], board: &[u8], turn: u32| {
            format!("{log:?},{},{board:?},{turn}", units.join(","))
        };
        let old = state("", &units, &board, 9);

        let mut changed = board.clone();
        changed[20_000] = 7;
        assert!(size(&old, &state("a", &units, &changed, 10)) < 40);
        assert!(size(&old, &state("", &units[50..], &changed, 10)) < 600);
        assert!(size(&old, &state(&text(&mut rng, 300), &[], &board, 10)) < 600);
        let mut moved = units.clone();
        moved.rotate_left(500);
        assert!(size(&old, &state("", &moved, &board, 10)) < 1_500);
    }

    #[test]
    fn a_shift_of_a_state_that_repeats_itself_is_small() {
        let mut rng = Rng::seed_from_u64(3);
        let board: Vec<u8> = (0..32_000).map(|_| rng.random_bool(0.01).into()).collect();
        let state = |log: &str| format!("{log:?},{board:?}");
        assert!(size(&state(""), &state("abc")) < 2 * HASTY_UNTIL);
    }

    #[test]
    fn edits_that_do_not_fit_are_refused() {
        let read = |edits: &[u8]| apply(b"old state", edits, 12);
        assert_eq!(read(b"\x03new\x06\x06").unwrap(), b"new state");
        for edits in [
            &b"\x03new\x07\x06"[..],
            b"\x00\x01\x03",
            b"\x09new",
            b"\x03new\x06",
            b"\x00\x09\x00\x00\x09\x13",
        ] {
            assert_eq!(read(edits), None, "{edits:?}");
        }
    }
}
