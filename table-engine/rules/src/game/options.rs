//! Reading a Rust game's options.

use schemars::schema_for;
use serde_json::{Map, Value};

use crate::{BadOption, Game};

/// Reads and checks a table's options. Blank text stands for `{}`. A name that the schema lacks is
/// refused, even if serde would ignore it.
pub(crate) fn parse<G: Game>(json: &str, slots: usize) -> Result<G::Options, BadOption> {
    let given: Map<String, Value> = match json.trim() {
        "" => Map::new(),
        json => serde_json::from_str(json)
            .map_err(|error| BadOption::new("", format_args!("not a JSON object: {error}")))?,
    };
    if !given.is_empty() {
        let schema = schema_for!(G::Options);
        let known = schema.get("properties").unwrap_or(&Value::Null);
        if let Some(name) = given.keys().find(|name| known.get(name).is_none()) {
            let problem = format_args!("{} has no such option", G::NAME);
            return Err(BadOption::new(name, problem));
        }
    }
    let options = serde_path_to_error::deserialize(Value::Object(given)).map_err(|error| {
        let path = error.path().to_string();
        BadOption::new(path.trim_start_matches('.'), error.inner())
    })?;
    G::check(&options, slots)?;
    Ok(options)
}
