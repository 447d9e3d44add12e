//! From a stack trace in a bundle to the TypeScript files and lines.

use serde::Deserialize;

/// What stack traces call the bundle.
pub const BUNDLE: &str = "bundle.js";
const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const MAX_FRAMES: usize = 8;

#[derive(Default, Deserialize)]
struct SourceMap {
    sources: Vec<String>,
    mappings: String,
}

/// The game's own frames as `file:line`, innermost first.
pub fn places(stack: &str, source_map: &str) -> Vec<String> {
    let map: SourceMap = serde_json::from_str(source_map).unwrap_or_default();
    let positions = stack.lines().filter_map(|frame| {
        let position = frame.rsplit_once(BUNDLE)?.1.trim_matches([':', ')']);
        let (line, column) = position.split_once(':').unwrap_or((position, "1"));
        Some((line.parse().ok()?, column.parse().ok()?))
    });
    let mut places: Vec<String> = (positions.take(MAX_FRAMES))
        .map(|(line, column)| (map.find(line, column)).unwrap_or(format!("{BUNDLE}:{line}")))
        .collect();
    places.dedup();
    places
}

impl SourceMap {
    /// Lines and columns count from 1 here, and from 0 in the map.
    fn find(&self, line: usize, column: i64) -> Option<String> {
        let (mut file, mut source_line, mut found) = (0_i64, 0_i64, None);
        for (segments, number) in self.mappings.split(';').zip(1..=line) {
            let mut start = 0_i64;
            for segment in segments.split(',') {
                if let [to_start, to_file, to_line, ..] = numbers(segment)?[..] {
                    start = start.checked_add(to_start)?;
                    file = file.checked_add(to_file)?;
                    source_line = source_line.checked_add(to_line)?;
                    if number == line && (start < column || found.is_none()) {
                        found = Some((file, source_line));
                    }
                }
            }
        }
        let (file, line) = found?;
        let file = self.sources.get(usize::try_from(file).ok()?)?;
        Some(format!("{file}:{}", line.checked_add(1)?))
    }
}

/// Decodes base64 VLQ. Each digit has five bits of a number, lowest first, and a sixth that is set
/// if more follow. A number's lowest bit is its sign.
fn numbers(segment: &str) -> Option<Vec<i64>> {
    let (mut numbers, mut bits, mut shift) = (Vec::new(), 0_i64, 0);
    for letter in segment.bytes() {
        let digit = BASE64.iter().position(|&known| known == letter)? as i64;
        bits |= (digit & 31).checked_shl(shift)?;
        shift += 5;
        if digit < 32 {
            numbers.push(if bits & 1 == 1 {
                -(bits >> 1)
            } else {
                bits >> 1
            });
            (bits, shift) = (0, 0);
        }
    }
    Some(numbers)
}
