//! Service keys, and players' API keys.

use croupier_proto::{KeyId, PlayerId, Refusal, time, v1::*};
use croupier_store::{
    players::Credential,
    sessions::{Lifetime, NewSession, TicketHash},
};

use super::{Actor, Entry, Operations, service::scope_name};
use crate::{accounts::names, auth::ticket, page::Page, text};

const MAX_LABEL_CHARS: usize = 100;

impl Operations {
    pub async fn issue_key(
        &self,
        actor: &Actor,
        request: IssueKeyRequest,
    ) -> Result<IssueKeyResponse, Refusal> {
        let label = text::line("label", &request.label, MAX_LABEL_CHARS)?;
        if request.player_id.is_some() && !(request.name.is_empty() && request.scopes.is_empty()) {
            return Err(Refusal::invalid(
                "player_id",
                "cannot be given with a name or scopes",
            ));
        }
        let (secret, hash) = match request.scopes.is_empty() {
            true => self.issue_player_key(actor, &request, label).await?,
            false => self.issue_service_key(actor, &request, &label).await?,
        };
        let key = self.store.key_by_hash(hash).await?;
        Ok(IssueKeyResponse { key, secret })
    }

    async fn issue_service_key(
        &self,
        actor: &Actor,
        request: &IssueKeyRequest,
        label: &str,
    ) -> Result<(String, TicketHash), Refusal> {
        let name = text::required_line("name", &request.name, MAX_LABEL_CHARS)?;
        let scopes: Vec<Scope> = request
            .scopes()
            .filter(|&scope| scope != Scope::Unspecified)
            .collect();
        if scopes.len() < request.scopes.len() {
            return Err(Refusal::invalid(
                "scopes",
                "must each be SCOPE_READ, SCOPE_WRITE or SCOPE_PUBLISH",
            ));
        }
        scopes.iter().try_for_each(|&scope| actor.require(scope))?;
        let names: Vec<String> = scopes.iter().copied().map(scope_name).collect();
        let entry = Entry::new("IssueKey")
            .detail(format!("service {name}"))
            .detail(names.join(", "));
        let (secret, hash) = ticket::generate_service_key();
        let create = self
            .store
            .create_service_key(hash, &name, &scopes, label, time::now());
        self.audited(actor, entry, create).await?;
        Ok((secret, hash))
    }

    async fn issue_player_key(
        &self,
        actor: &Actor,
        request: &IssueKeyRequest,
        label: String,
    ) -> Result<(String, TicketHash), Refusal> {
        let (secret, hash) = ticket::generate();
        let session = NewSession {
            hash,
            lifetime: Lifetime::ApiKey { label },
        };
        let entry = Entry::new("IssueKey");
        if let Some(player_id) = request.player_id.map(PlayerId) {
            self.account(player_id).await?;
            let start = self.store.start_session(player_id, &session, time::now());
            self.audited(actor, entry.player(player_id), start).await?;
        } else {
            let name = names::clean(&request.name)?;
            let created =
                self.store
                    .create_player(&name, Credential::ApiKey, &session, time::now());
            let player_id = created.await?.ok_or_else(names::taken)?;
            self.audit(actor, entry.player(player_id)).await?;
        }
        Ok((secret, hash))
    }

    pub async fn list_keys(
        &self,
        _: &Actor,
        request: ListKeysRequest,
    ) -> Result<ListKeysResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let mut keys = self
            .store
            .keys(page.after.map(|[id]| KeyId(id)), page.limit())
            .await?;
        let next_page_token = page.finish(&mut keys, |key| [key.key_id]);
        Ok(ListKeysResponse {
            keys,
            next_page_token,
        })
    }

    pub async fn revoke_key(
        &self,
        actor: &Actor,
        request: RevokeKeyRequest,
    ) -> Result<RevokeKeyResponse, Refusal> {
        let key_id = KeyId(request.key_id);
        let unknown = || Refusal::not_found("key_id", format!("there is no key {key_id}"));
        let (hash, key) = self.store.key_by_id(key_id).await?.ok_or_else(unknown)?;
        key.scopes().try_for_each(|scope| actor.require(scope))?;
        let (entry, player_id) = (
            Entry::new("RevokeKey").detail(format!("key {key_id}")),
            key.player_id.map(PlayerId),
        );
        let entry = player_id.into_iter().fold(entry, Entry::player);
        self.audited(actor, entry, self.store.end_session(&hash))
            .await?;
        if let Some(player_id) = player_id {
            self.refresh_sessions(player_id).await;
        }
        Ok(RevokeKeyResponse { key: Some(key) })
    }
}
