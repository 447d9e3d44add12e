//! What the command line and the lobby both know of a published game's bundles.

use std::time::Duration;

use crate::Refusal;

const MAX_RULES_BYTES: usize = 1 << 20;
const MAX_SOURCE_MAP_BYTES: usize = 2 << 20;
const MAX_PAGE_BYTES: usize = 2 << 20;
/// The most that a request to publish may take.
pub const MAX_BUNDLE_BYTES: usize = MAX_RULES_BYTES + MAX_SOURCE_MAP_BYTES + MAX_PAGE_BYTES + 64;

/// What a module without a page is served as. The generic page fills in all that a page leaves out.
pub const NO_PAGE: &str = "export default {};";

/// The hidden command that checks a module. It reads a `PublishGameRequest`, and writes a zero
/// byte and then a `CatalogGame`; or, ending with [`REFUSED`], what is wrong.
pub const CHECK_COMMAND: &str = "check-module";
pub const REFUSED: u8 = 3;
pub const CHECK_DEADLINE: Duration = Duration::from_secs(50);

pub fn check_sizes(rules: &str, source_map: &str, page: &str) -> Result<(), Refusal> {
    let parts = [
        ("rules", rules, MAX_RULES_BYTES),
        ("source_map", source_map, MAX_SOURCE_MAP_BYTES),
        ("page", page, MAX_PAGE_BYTES),
    ];
    match parts.iter().find(|(_, text, most)| text.len() > *most) {
        Some((field, text, most)) => Err(Refusal::invalid(
            field,
            format_args!(
                "may take {} MiB when bundled, but takes {} bytes",
                most >> 20,
                text.len()
            ),
        )),
        None => Ok(()),
    }
}
