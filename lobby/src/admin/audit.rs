//! Writing and reading the audit log.

use croupier_proto::{
    PlayerId, Refusal, TableId, time,
    v1::{AuditEntry, ListAuditEntriesRequest, ListAuditEntriesResponse},
};

use super::{Actor, Operations};
use crate::page::Page;

/// What is about to be done. It names a player by id alone, so that erasing them can find it.
pub struct Entry(AuditEntry);

impl Entry {
    pub fn new(action: &str) -> Self {
        let action = action.to_owned();
        Self(AuditEntry {
            action,
            ..AuditEntry::default()
        })
    }

    pub fn player(mut self, player_id: PlayerId) -> Self {
        self.0.player_id = Some(player_id.0);
        self
    }

    pub fn table(mut self, table_id: TableId) -> Self {
        self.0.table_id = Some(table_id.0);
        self
    }

    /// Adds to the detail, unless `text` is empty.
    pub fn detail(mut self, text: impl AsRef<str>) -> Self {
        let parts = [&self.0.detail[..], text.as_ref()];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        self.0.detail = parts.join(": ");
        self
    }

    fn by(self, actor: &Actor) -> AuditEntry {
        let key_id = actor.key().map(|key| key.key_id);
        AuditEntry {
            key_id,
            actor: actor.name().to_owned(),
            ..self.0
        }
    }
}

impl Operations {
    /// Stores the entry before the work begins, so that no crash leaves a change out of the log.
    pub(super) async fn audited<T, E: Into<Refusal>>(
        &self,
        actor: &Actor,
        entry: Entry,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Refusal> {
        let entry_id = self.audit(actor, entry).await?;
        let outcome = work.await.map_err(Into::into);
        if let Err(refusal) = &outcome {
            // If the entry cannot be marked, the caller should still get the original refusal.
            let _ = self
                .store
                .audit_refusal(entry_id, refusal.reason.as_str())
                .await;
        }
        outcome
    }

    /// Stores an entry for something that has been read or made. Call it before handing that over.
    pub(super) async fn audit(&self, actor: &Actor, entry: Entry) -> Result<i64, Refusal> {
        Ok(self.store.audit(&entry.by(actor), time::now()).await?)
    }

    pub(super) async fn audit_each(
        &self,
        actor: &Actor,
        entry: Entry,
        tables: &[TableId],
    ) -> Result<(), Refusal> {
        Ok(self
            .store
            .audit_tables(&entry.by(actor), tables, time::now())
            .await?)
    }

    pub async fn list_audit_entries(
        &self,
        _: &Actor,
        request: ListAuditEntriesRequest,
    ) -> Result<ListAuditEntriesResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let [before] = page.after.unwrap_or([i64::MAX]);
        let (player_id, table_id) = (
            request.player_id.map(PlayerId),
            request.table_id.map(TableId),
        );
        let mut entries = self
            .store
            .audit_entries(player_id, table_id, before, page.limit())
            .await?;
        let next_page_token = page.finish(&mut entries, |entry| [entry.entry_id]);
        Ok(ListAuditEntriesResponse {
            entries,
            next_page_token,
        })
    }
}
