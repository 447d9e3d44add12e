//! The ways to become a player, and to sign in as one.

mod chat;
pub mod export;
pub mod names;
pub mod oidc;
mod own;
pub mod passwords;
mod tokens;

use std::{sync::Arc, time::Duration};

use croupier_proto::{
    PlayerId, Reason, Refusal,
    time::{self, Millis},
    v1,
};
use croupier_store::{
    Store,
    chips::STARTING_CHIPS,
    players::{Credential, Name},
    profiles::{Login, Lookup},
    sessions::{Lifetime, NewSession},
};
use tokio::{sync::Semaphore, time::timeout};

use self::{oidc::Issuer, passwords::Passwords};
use crate::{
    auth::{
        Caller,
        ticket::{self, Presented},
    },
    limits::MAX_ABOUT_CHARS,
    options::Options,
    settlement::Settlement,
    text,
    word_filter::WordFilter,
};

/// A crowd that signs in must leave connections to the database for those who play.
const MAX_WRITERS: usize = 3;
const WRITER_WAIT: Duration = Duration::from_secs(5);

pub struct Accounts {
    store: Store,
    settlement: Arc<Settlement>,
    writers: Semaphore,
    passwords: Passwords,
    issuer: Option<Arc<Issuer>>,
    words: Arc<WordFilter>,
    pub session_lifetime: Millis,
}

impl Accounts {
    pub fn new(
        options: &Options,
        store: Store,
        settlement: Arc<Settlement>,
        words: Arc<WordFilter>,
    ) -> anyhow::Result<Self> {
        let audiences = options.oidc_audience.iter().flatten().cloned().collect();
        let issuer = options.oidc_issuer.as_ref();
        Ok(Self {
            store,
            settlement,
            writers: Semaphore::new(MAX_WRITERS),
            passwords: Passwords::new(),
            issuer: issuer
                .map(|url| Issuer::new(url, audiences).map(Arc::new))
                .transpose()?,
            words,
            session_lifetime: options.session_lifetime,
        })
    }

    pub async fn guest(&self, name: &str) -> Result<v1::Session, Refusal> {
        let session = self
            .create(&self.choose_name(name)?, Credential::Guest)
            .await?;
        session.ok_or_else(names::taken)
    }

    /// A `caller` who is a guest becomes the registered player, and keeps the one ticket, so that
    /// signing out leaves none behind. Anybody else gets a new player.
    pub async fn register(
        &self,
        caller: Option<(Caller, Presented)>,
        name: &str,
        password: &str,
    ) -> Result<v1::Session, Refusal> {
        let (name, password) = (
            self.choose_name(name)?,
            passwords::clean("password", password)?,
        );
        let hash = self.passwords.hash(password).await?;
        if let Some((guest, Presented(ticket))) = caller
            && self
                .write(
                    self.store
                        .register_guest(guest.player_id(), &name, Some(&hash)),
                )
                .await?
        {
            let expires_at = time::now() + self.session_lifetime;
            self.write(
                self.store
                    .renew_sessions(&[*guest.ticket_hash()], expires_at),
            )
            .await?;
            return Ok(v1::Session {
                ticket,
                player: Some(self.player(guest.player_id()).await?),
                expire_time: Some(time::timestamp(expires_at)),
            });
        }
        let session = self.create(&name, Credential::PasswordHash(&hash)).await?;
        session.ok_or_else(names::taken)
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Result<v1::Session, Refusal> {
        let name = names::clean(name)?;
        let mut login = self.store.login(Lookup::ByName(&name)).await?;
        let stored = login.as_mut().and_then(|login| login.password_hash.take());
        let right = self.passwords.verify(password, stored).await?;
        let wrong = || Refusal::new(Reason::Authorization, "wrong name or password");
        self.let_in(login.filter(|_| right).ok_or_else(wrong)?)
            .await
    }

    pub async fn player(&self, player_id: PlayerId) -> Result<v1::Player, Refusal> {
        self.settlement.catch_up().await?;
        let player = self.store.player(player_id).await?;
        player.ok_or_else(|| Refusal::no_such_player(player_id))
    }

    pub async fn update(
        &self,
        player_id: PlayerId,
        change: &v1::UpdatePlayerRequest,
    ) -> Result<v1::Player, Refusal> {
        let name = match change.player_name.as_deref() {
            Some(typed) => Some(self.new_name(player_id, typed).await?),
            None => None,
        };
        let about = change.about.as_deref();
        let about = about
            .map(|about| text::line("about", about, MAX_ABOUT_CHARS))
            .transpose()?;
        self.words
            .check("about", about.as_deref().unwrap_or_default())?;
        if name.is_none() && about.is_none() {
            return self.player(player_id).await;
        }
        let update = self
            .store
            .update_player(player_id, name.as_ref(), about.as_deref());
        match self.write(update).await? {
            true => self.player(player_id).await,
            false => Err(names::taken()),
        }
    }

    fn choose_name(&self, typed: &str) -> Result<Name, Refusal> {
        let name = names::choose(typed)?;
        self.words.check("player_name", &name.shown).map(|()| name)
    }

    /// Keeping the name that one has is always allowed.
    async fn new_name(&self, player_id: PlayerId, typed: &str) -> Result<Name, Refusal> {
        let name = names::clean(typed)?;
        match self.choose_name(typed) {
            Err(_) if self.player(player_id).await?.player_name == name.shown => Ok(name),
            chosen => chosen,
        }
    }

    /// `None` if the name or the subject is taken.
    async fn create(
        &self,
        name: &Name,
        credential: Credential<'_>,
    ) -> Result<Option<v1::Session>, Refusal> {
        let (stored, mut session) = self.new_session();
        let create = self
            .store
            .create_player(name, credential, &stored, time::now());
        let Some(player_id) = self.write(create).await? else {
            return Ok(None);
        };
        session.player = Some(v1::Player {
            player_id: player_id.0,
            player_name: name.shown.clone(),
            chips: STARTING_CHIPS,
            registered: credential.registers(),
            ..Default::default()
        });
        Ok(Some(session))
    }

    async fn let_in(&self, login: Login) -> Result<v1::Session, Refusal> {
        if login.banned {
            let refusal = Refusal::new(Reason::Authorization, "this player is banned");
            return Err(refusal.with("rule", "banned"));
        }
        self.start_session(login.player_id).await
    }

    async fn start_session(&self, player_id: PlayerId) -> Result<v1::Session, Refusal> {
        let (stored, mut session) = self.new_session();
        self.write(self.store.start_session(player_id, &stored, time::now()))
            .await?;
        session.player = Some(self.player(player_id).await?);
        Ok(session)
    }

    fn new_session(&self) -> (NewSession, v1::Session) {
        let (ticket, hash) = ticket::generate();
        let expires_at = time::now() + self.session_lifetime;
        let session = v1::Session {
            ticket,
            player: None,
            expire_time: Some(time::timestamp(expires_at)),
        };
        let lifetime = Lifetime::Until(expires_at);
        (NewSession { hash, lifetime }, session)
    }

    async fn write<T>(
        &self,
        work: impl Future<Output = croupier_store::Result<T>>,
    ) -> Result<T, Refusal> {
        let turn = timeout(WRITER_WAIT, self.writers.acquire()).await;
        let _turn =
            turn.map_err(|_| Refusal::unavailable("the database is busy; try again shortly"))?;
        Ok(work.await?)
    }
}
