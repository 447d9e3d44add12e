//! What players do to their own accounts, and about other players.

use croupier_proto::{PlayerId, Reason, Refusal, ReportId, TableId, time, v1::*};
use croupier_store::{profiles::Lookup, reports::NewReport};

use super::{
    Accounts,
    chat::{self, Listener},
    passwords,
};
use crate::{auth::Caller, text};

const MAX_BLOCKED: usize = 1000;
const MAX_REASON_CHARS: usize = 500;
/// A report's evidence is the latest lines of chat that are among the table's last events.
const EVIDENCE_LINES: usize = 50;
const EVIDENCE_EVENTS: u64 = 5000;

impl Accounts {
    /// Gives whether the player has a password. A wrong one is not refused as ERROR_AUTHORIZATION,
    /// since that would tell the client that its ticket is dead.
    async fn check_password(&self, player_id: PlayerId, typed: &str) -> Result<bool, Refusal> {
        let login = self.store.login(Lookup::ById(player_id)).await?;
        let Some(stored) = login.and_then(|login| login.password_hash) else {
            return Ok(false);
        };
        match self.passwords.verify(typed, Some(stored)).await? {
            true => Ok(true),
            false => {
                Err(Refusal::new(Reason::Forbidden, "the password is wrong")
                    .with("field", "password"))
            }
        }
    }

    pub async fn change_password(
        &self,
        caller: &Caller,
        request: &ChangePasswordRequest,
    ) -> Result<(), Refusal> {
        let new = passwords::clean("new_password", &request.new_password)?;
        if !self
            .check_password(caller.player_id(), &request.password)
            .await?
        {
            let message = "this player has no password. A guest gets one by registering";
            return Err(Refusal::new(Reason::Forbidden, message).with("rule", "no_password"));
        }
        let hash = self.passwords.hash(new).await?;
        let replace =
            self.store
                .replace_password(caller.player_id(), &hash, Some(caller.ticket_hash()));
        self.write(replace).await.map(drop)
    }

    pub async fn delete(&self, player_id: PlayerId, password: &str) -> Result<(), Refusal> {
        self.check_password(player_id, password).await?;
        self.write(self.store.erase_player(player_id, time::now()))
            .await
            .map(drop)
    }

    async fn require_other(&self, caller: PlayerId, other: PlayerId) -> Result<(), Refusal> {
        if other == caller {
            return Err(Refusal::invalid("player_id", "must be another player's"));
        }
        let login = self.store.login(Lookup::ById(other)).await?;
        login
            .map(drop)
            .ok_or_else(|| Refusal::no_such_player(other))
    }

    pub async fn block(
        &self,
        player_id: PlayerId,
        request: &BlockPlayerRequest,
    ) -> Result<(), Refusal> {
        let other = PlayerId(request.player_id);
        self.require_other(player_id, other).await?;
        if self
            .write(
                self.store
                    .set_blocked(player_id, other, request.blocked, MAX_BLOCKED),
            )
            .await?
        {
            return Ok(());
        }
        let message =
            format!("a player may block at most {MAX_BLOCKED} others: lift a block first");
        Err(Refusal::new(Reason::Forbidden, message).with("rule", "blocks"))
    }

    /// The evidence is only what the reporter could hear, so a report opens no other team's chat to staff.
    pub async fn report(
        &self,
        reporter_id: PlayerId,
        request: &ReportPlayerRequest,
    ) -> Result<ReportId, Refusal> {
        let (player_id, table_id) = (
            PlayerId(request.player_id),
            TableId::from_field(request.table_id),
        );
        let reason = text::line(
            "reason",
            &request.reason.replace(['\r', '\n'], " "),
            MAX_REASON_CHARS,
        )?;
        self.require_other(reporter_id, player_id).await?;
        let mut evidence = Vec::new();
        if let Some(table_id) = table_id {
            let table = self.store.table_summary(table_id).await?;
            let table = table.ok_or_else(|| Refusal::no_such_table(table_id.0))?;
            let listener = Listener::Viewer(table.info.slot_of(reporter_id.0));
            let resume_at = table.next_index.saturating_sub(EVIDENCE_EVENTS);
            evidence = chat::lines(&self.store, table_id, player_id, listener, resume_at).await?;
            evidence.drain(..evidence.len().saturating_sub(EVIDENCE_LINES));
        }
        let report = NewReport {
            reporter_id,
            player_id,
            table_id,
            reason,
            evidence,
        };
        let filed = self
            .write(self.store.file_report(report, time::now()))
            .await?;
        filed.ok_or_else(|| Refusal::no_such_player(player_id))
    }
}
