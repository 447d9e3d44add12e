use std::collections::HashMap;

use serde_json::Value;
use tonic::Status;

use crate::v1;

/// The last view of each table whose cursor has `view_patches`.
#[derive(Default)]
pub(crate) struct Views(pub HashMap<i64, Value>);

impl Views {
    /// Fills in `view_json` where the server has sent a patch in its place.
    pub fn restore(&mut self, table_id: i64, state: &mut v1::GameState) -> Result<(), Status> {
        let view = self.0.entry(table_id).or_default();
        if state.view_patch_json.is_empty() {
            // A table that has not begun has no view.
            *view = serde_json::from_str(&state.view_json).unwrap_or_default();
            return Ok(());
        }
        let patch: json_patch::Patch =
            serde_json::from_str(&state.view_patch_json).map_err(unfit)?;
        json_patch::patch(view, &patch).map_err(unfit)?;
        state.view_json = view.to_string();
        Ok(())
    }
}

/// A new stream begins with the whole view, so this is worth a retry.
fn unfit(error: impl std::fmt::Display) -> Status {
    Status::unavailable(format!("a patch does not fit the view: {error}"))
}
