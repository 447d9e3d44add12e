//! Players whose account is with the studio's own issuer, or its backend.

use croupier_proto::{PlayerId, Reason, Refusal, v1};
use croupier_store::{
    players::{Credential, Name},
    profiles::Lookup,
};

use super::{Accounts, names, oidc::Claims};
use crate::limits::MAX_NAME_CHARS;

const SUFFIX_DIGITS: u32 = 6;
const NUMBERED_TRIES: usize = 8;
/// A user name with this many digits may be a phone number.
const PHONE_DIGITS: usize = 7;

impl Accounts {
    /// The first sign-in of a subject creates its player.
    pub async fn sign_in_with_token(&self, token: &str) -> Result<v1::Session, Refusal> {
        let unset =
            || Refusal::invalid("token", "cannot be used: this server has no --oidc-issuer");
        let issuer = self.issuer.as_ref().ok_or_else(unset)?;
        let claims = issuer.verify(token.trim()).await?;
        let subject = format!("{} {}", issuer.url, claims.sub);
        let credential = match claims.is_anonymous() {
            true => Credential::AnonymousSubject(&subject),
            false => Credential::Subject(&subject),
        };
        let mut session = self
            .sign_in_subject(&subject, credential, chosen_name(&claims))
            .await?;
        // An issuer keeps the subject when an anonymous user signs up.
        let has_signed_up = |player: &&mut v1::Player| !player.registered && !claims.is_anonymous();
        if let Some(guest) = session.player.as_mut().filter(has_signed_up) {
            *guest = self.register_subject(guest).await?;
        }
        Ok(session)
    }

    pub async fn sign_in_for_backend(
        &self,
        subject: &str,
        name: &str,
    ) -> Result<v1::Session, Refusal> {
        let name = Some(name).filter(|name| !name.trim().is_empty());
        name.map(names::clean).transpose()?;
        let session = self
            .sign_in_subject(subject, Credential::Subject(subject), name)
            .await;
        // The refusal must blame the banned player, and not the backend's key, which is still valid.
        session.map_err(|refusal| match refusal.reason {
            Reason::Authorization => Refusal {
                reason: Reason::Forbidden,
                ..refusal
            },
            _ => refusal,
        })
    }

    async fn sign_in_subject(
        &self,
        subject: &str,
        credential: Credential<'_>,
        wanted: Option<&str>,
    ) -> Result<v1::Session, Refusal> {
        for name in names_like(wanted.filter(|name| self.choose_name(name).is_ok())) {
            // Asked on each try: the same subject may be signing in elsewhere at this moment.
            if let Some(login) = self.store.login(Lookup::BySubject(subject)).await? {
                return self.let_in(login).await;
            }
            if let Some(session) = self.create(&name, credential).await? {
                return Ok(session);
            }
        }
        Err(no_free_name())
    }

    async fn register_subject(&self, guest: &v1::Player) -> Result<v1::Player, Refusal> {
        let player_id = PlayerId(guest.player_id);
        for name in names_like(Some(&guest.player_name)) {
            self.write(self.store.register_guest(player_id, &name, None))
                .await?;
            // Read back, since another sign-in may have registered the guest first.
            let player = self.player(player_id).await?;
            if player.registered {
                return Ok(player);
            }
        }
        Err(no_free_name())
    }
}

fn no_free_name() -> Refusal {
    Refusal::unavailable("no free name was found; try again")
}

/// Players' names are public, so only the claim for the user name is used. Even that is passed over if
/// it looks like an e-mail address, a phone number or the real name.
fn chosen_name(claims: &Claims) -> Option<&str> {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphabetic(), "")
    };
    let chosen = claims.text("preferred_username")?;
    let is_personal = chosen.contains('@')
        || chosen.matches(char::is_numeric).count() >= PHONE_DIGITS
        || claims.text("name").map(letters) == Some(letters(chosen));
    (!is_personal).then_some(chosen)
}

/// The wanted name if it is valid, then that name with numbers after it.
fn names_like(wanted: Option<&str>) -> impl Iterator<Item = Name> + use<> {
    let wanted = wanted.and_then(|name| names::choose(name).ok());
    let stem = wanted.as_ref().map_or("Player", |name| &name.shown);
    let stem: String = stem
        .chars()
        .take(MAX_NAME_CHARS - 1 - SUFFIX_DIGITS as usize)
        .collect();
    let numbered = (0..NUMBERED_TRIES).filter_map(move |_| {
        let number = rand::random_range(0..10u32.pow(SUFFIX_DIGITS));
        names::clean(&format!("{stem} {number}")).ok()
    });
    wanted.into_iter().chain(numbered)
}
