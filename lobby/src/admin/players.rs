//! Finding players, and what staff may do to them.

use croupier_proto::{
    PlayerId, Reason, Refusal,
    time::{self, Millis},
    v1::*,
};
use croupier_store::{accounts::BACKEND_SUBJECT, profiles::Lookup};

use super::{Actor, Entry, Operations, reason, studio_id};
use crate::{
    accounts::{export, names, passwords},
    page::Page,
};

const MAX_GRANT: u64 = 1_000_000_000_000;
const LONGEST_MUTE: Millis = 100 * 365 * 24 * 3_600_000;

fn no_such_player(player_id: PlayerId) -> Refusal {
    Refusal::not_found("player_id", format!("there is no player {player_id}"))
}

fn id_of(account: &Account) -> i64 {
    account.player.as_ref().map_or(0, |player| player.player_id)
}

impl Operations {
    pub(super) async fn account(&self, player_id: PlayerId) -> Result<Account, Refusal> {
        let account = self.store.account(player_id, time::now()).await?;
        account.ok_or_else(|| no_such_player(player_id))
    }

    /// With ratings and achievements.
    async fn whole_account(&self, player_id: PlayerId) -> Result<Option<Account>, Refusal> {
        if let Some(server) = &self.server {
            server.settlement.catch_up().await?;
        }
        let (account, player) = (
            self.account(player_id).await?,
            self.store.player(player_id).await?,
        );
        Ok(Some(Account { player, ..account }))
    }

    pub(super) async fn refresh_sessions(&self, player_id: PlayerId) {
        if let Some(server) = &self.server {
            server.sessions.refresh(player_id).await;
        }
    }

    pub async fn issue_ticket(
        &self,
        actor: &Actor,
        request: IssueTicketRequest,
    ) -> Result<IssueTicketResponse, Refusal> {
        let subject = studio_id("subject", &request.subject)?;
        if subject.is_empty() {
            return Err(Refusal::invalid("subject", "is required"));
        }
        let subject = format!("{BACKEND_SUBJECT}{subject}");
        let session = self
            .server()?
            .accounts
            .sign_in_for_backend(&subject, &request.player_name)
            .await?;
        let player_id = session.player.as_ref().map_or(0, |player| player.player_id);
        self.audit(actor, Entry::new("IssueTicket").player(PlayerId(player_id)))
            .await?;
        Ok(IssueTicketResponse {
            session: Some(session),
        })
    }

    pub async fn list_players(
        &self,
        _: &Actor,
        request: ListPlayersRequest,
    ) -> Result<ListPlayersResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let (after, now) = (page.after.map(|[id]| PlayerId(id)), time::now());
        let query = studio_id("query", &request.query)?;
        let mut accounts = if query.is_empty() {
            self.store
                .accounts_before(after.unwrap_or(PlayerId(i64::MAX)), page.limit(), now)
                .await?
        } else if let Ok(name) = names::clean(query) {
            self.store
                .accounts_named(&name.key, after, page.limit(), now)
                .await?
        } else {
            Vec::new()
        };
        let next_page_token = page.finish(&mut accounts, |account| [id_of(account)]);
        if !query.is_empty() {
            let exact = self.exact_matches(query, page.limit()).await?;
            accounts.retain(|account| exact.iter().all(|other| id_of(other) != id_of(account)));
            accounts.splice(..0, exact.into_iter().filter(|_| after.is_none()));
        }
        Ok(ListPlayersResponse {
            accounts,
            next_page_token,
        })
    }

    /// The players whom a search by the key of a name may miss.
    async fn exact_matches(&self, query: &str, limit: i64) -> Result<Vec<Account>, Refusal> {
        let (mut ids, mut accounts) = (Vec::from_iter(query.parse().map(PlayerId)), Vec::new());
        for subject in [&format!("{BACKEND_SUBJECT}{query}"), query] {
            let login = self.store.login(Lookup::BySubject(subject)).await?;
            ids.extend(login.map(|login| login.player_id));
        }
        ids.dedup();
        for player_id in ids {
            accounts.extend(self.store.account(player_id, time::now()).await?);
        }
        // A guest of format 1 has no key, and SQLite puts only ASCII in lower case.
        let lowered = query.to_ascii_lowercase();
        if names::clean(query).is_ok_and(|name| name.key != lowered) {
            accounts.extend(
                self.store
                    .accounts_named(&lowered, None, limit, time::now())
                    .await?,
            );
        }
        Ok(accounts)
    }

    pub async fn inspect_player(
        &self,
        _: &Actor,
        request: InspectPlayerRequest,
    ) -> Result<InspectPlayerResponse, Refusal> {
        let account = self.whole_account(PlayerId(request.player_id)).await?;
        Ok(InspectPlayerResponse { account })
    }

    /// Changes a player who exists, in a way that their sessions must hear of.
    async fn change_player<T>(
        &self,
        actor: &Actor,
        player_id: PlayerId,
        entry: Entry,
        change: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<Option<Account>, Refusal> {
        self.account(player_id).await?;
        self.audited(actor, entry.player(player_id), change).await?;
        self.refresh_sessions(player_id).await;
        self.whole_account(player_id).await
    }

    pub async fn ban_player(
        &self,
        actor: &Actor,
        request: BanPlayerRequest,
    ) -> Result<BanPlayerResponse, Refusal> {
        let (player_id, banned) = (PlayerId(request.player_id), request.banned.unwrap_or(true));
        let entry = Entry::new("BanPlayer").detail(if banned { "banned" } else { "lifted" });
        let entry = entry.detail(reason(&request.reason)?);
        let ban = async { Ok(self.store.set_banned(player_id, banned).await?) };
        let account = self.change_player(actor, player_id, entry, ban).await?;
        Ok(BanPlayerResponse { account })
    }

    pub async fn mute_player(
        &self,
        actor: &Actor,
        request: MutePlayerRequest,
    ) -> Result<MutePlayerResponse, Refusal> {
        let length = request
            .duration
            .map(time::millis)
            .filter(|length| (0..=LONGEST_MUTE).contains(length));
        let length = length
            .ok_or_else(|| Refusal::invalid("duration", "is required, from zero to 100 years"))?;
        let shown = humantime::format_duration(std::time::Duration::from_millis(length as u64));
        let entry = Entry::new("MutePlayer")
            .detail(format!("for {shown}"))
            .detail(reason(&request.reason)?);
        let (player_id, until) = (
            PlayerId(request.player_id),
            if length == 0 { 0 } else { time::now() + length },
        );
        let mute = async { Ok(self.store.set_muted(player_id, until).await?) };
        let account = self.change_player(actor, player_id, entry, mute).await?;
        Ok(MutePlayerResponse { account })
    }

    pub async fn reset_password(
        &self,
        actor: &Actor,
        request: ResetPasswordRequest,
    ) -> Result<ResetPasswordResponse, Refusal> {
        let player_id = PlayerId(request.player_id);
        let generated = tokio::task::spawn_blocking(passwords::generate).await;
        let (password, hash) =
            generated.map_err(|_| Refusal::unavailable("no password could be made"))?;
        let reset = async {
            let has_none = || {
                Refusal::new(
                    Reason::Forbidden,
                    format!("player {player_id} has no password, but a key can give them a way in"),
                )
            };
            self.store
                .replace_password(player_id, &hash, None)
                .await?
                .then_some(())
                .ok_or_else(has_none)
        };
        self.change_player(actor, player_id, Entry::new("ResetPassword"), reset)
            .await?;
        Ok(ResetPasswordResponse { password })
    }

    pub async fn grant_chips(
        &self,
        actor: &Actor,
        request: GrantChipsRequest,
    ) -> Result<GrantChipsResponse, Refusal> {
        let (player_id, chips) = (PlayerId(request.player_id), request.chips);
        if !(1..=MAX_GRANT).contains(&chips.unsigned_abs()) {
            return Err(Refusal::invalid(
                "chips",
                format_args!("must be from 1 to {MAX_GRANT}, or as far below zero"),
            ));
        }
        let request_id =
            Some(studio_id("request_id", &request.request_id)?).filter(|id| !id.is_empty());
        let entry = Entry::new("GrantChips")
            .detail(format!("{chips} chips"))
            .detail(reason(&request.reason)?);
        let grant = async {
            let too_few = || {
                Refusal::new(
                    Reason::NoChips,
                    format!("player {player_id} has fewer than {} chips", -chips),
                )
            };
            self.store
                .grant_chips(player_id, chips, request_id, time::now())
                .await?
                .then_some(())
                .ok_or_else(too_few)
        };
        let account = self.change_player(actor, player_id, entry, grant).await?;
        Ok(GrantChipsResponse { account })
    }

    pub async fn export_player(
        &self,
        actor: &Actor,
        request: AdminServiceExportPlayerRequest,
    ) -> Result<AdminServiceExportPlayerResponse, Refusal> {
        let player_id = PlayerId(request.player_id);
        self.account(player_id).await?;
        let ExportPlayerResponse {
            data,
            next_page_token,
        } = export::page(&self.store, player_id, &request.page_token).await?;
        self.audit(actor, Entry::new("ExportPlayer").player(player_id))
            .await?;
        Ok(AdminServiceExportPlayerResponse {
            data,
            next_page_token,
        })
    }

    /// Erasing a player again succeeds, so that a retry is safe.
    pub async fn erase_player(
        &self,
        actor: &Actor,
        request: ErasePlayerRequest,
    ) -> Result<ErasePlayerResponse, Refusal> {
        let player_id = PlayerId(request.player_id);
        let erase = async {
            let exists = self.store.erase_player(player_id, time::now()).await?;
            exists
                .then_some(())
                .ok_or_else(|| no_such_player(player_id))
        };
        self.audited(actor, Entry::new("ErasePlayer").player(player_id), erase)
            .await?;
        self.refresh_sessions(player_id).await;
        Ok(ErasePlayerResponse {})
    }
}
