//! Why a request was refused, and the one mapping of that to a gRPC status.

use std::collections::HashMap;

use crate::v1::TableError;

macro_rules! reasons {
    ($($variant:ident $name:literal $code:ident,)*) => {
        /// In order of precedence: where several apply, the first is given.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Reason { $(#[doc = concat!("`", $name, "` on the wire.")] $variant,)* }

        impl Reason {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn parse(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            #[cfg(feature = "grpc")]
            fn code(self) -> tonic::Code {
                match self { $(Self::$variant => tonic::Code::$code,)* }
            }
        }
    };
}

reasons! {
    Authorization "ERROR_AUTHORIZATION" Unauthenticated,
    RateLimited "ERROR_RATE_LIMITED" ResourceExhausted,
    ParamInvalid "ERROR_PARAM_INVALID" InvalidArgument,
    JoinedAlready "ERROR_JOINED_ALREADY" AlreadyExists,
    NameTaken "ERROR_NAME_TAKEN" AlreadyExists,
    Forbidden "ERROR_FORBIDDEN" PermissionDenied,
    NoSlot "ERROR_NO_SLOT" FailedPrecondition,
    NotJoined "ERROR_NOT_JOINED" PermissionDenied,
    StaleDecision "ERROR_STALE_DECISION" Aborted,
    GameState "ERROR_GAME_STATE" FailedPrecondition,
    Sleeping "ERROR_SLEEPING" FailedPrecondition,
    NotSleeping "ERROR_NOT_SLEEPING" FailedPrecondition,
    CurrentPlayer "ERROR_CURRENT_PLAYER" FailedPrecondition,
    IllegalMove "ERROR_ILLEGAL_MOVE" InvalidArgument,
    NoChips "ERROR_NO_CHIPS" FailedPrecondition,
    Unavailable "ERROR_UNAVAILABLE" Unavailable,
}

const OVERLOADED: &str = "overloaded";
/// The `rule` that makes an invalid parameter NOT_FOUND.
const NOT_FOUND: &str = "not_found";

/// A refused request. It changed nothing, unless the reason is [`Reason::Unavailable`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} ({})", reason.as_str())]
pub struct Refusal {
    pub reason: Reason,
    /// The cause, in plain words.
    pub message: String,
    /// `field`, `rule`, `hint` and `retry_after_ms`, where they apply.
    pub metadata: HashMap<String, String>,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        let (message, metadata) = (message.into(), HashMap::new());
        Self {
            reason,
            message,
            metadata,
        }
    }

    /// `problem` follows the field's name: `invalid("stake", "must not be negative")`.
    pub fn invalid(field: &str, problem: impl std::fmt::Display) -> Self {
        Self::new(Reason::ParamInvalid, format!("{field} {problem}")).with("field", field)
    }

    pub fn not_found(field: &str, message: impl Into<String>) -> Self {
        let refusal = Self::new(Reason::ParamInvalid, message);
        refusal.with("field", field).with("rule", NOT_FOUND)
    }

    pub fn no_such_table(table_id: i64) -> Self {
        Self::not_found(
            "table_id",
            format!("there is no table with table_id {table_id}"),
        )
    }

    pub fn no_such_player(player_id: crate::PlayerId) -> Self {
        let message = format!("there is no player with player_id {player_id}");
        Self::not_found("player_id", message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(Reason::Unavailable, message)
    }

    /// For a call that is turned away for lack of room.
    pub fn overloaded() -> Self {
        let refusal = Self::unavailable("the server is overloaded; try again shortly");
        refusal
            .with("rule", OVERLOADED)
            .with("retry_after_ms", "1000")
    }

    pub fn no_chips(stake: i64) -> Self {
        let message = format!("the stake is {stake} chips, which is more than you have");
        Self::new(Reason::NoChips, message)
    }

    pub fn with(mut self, key: &str, value: impl Into<String>) -> Self {
        self.metadata.insert(key.to_owned(), value.into());
        self
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    pub fn is_overloaded(&self) -> bool {
        self.get("rule") == Some(OVERLOADED)
    }

    /// A part of the server is down or overloaded, and waiting will cure that.
    pub fn is_outage(&self) -> bool {
        self.reason == Reason::Unavailable && self.get("rule") != Some(crate::link::UNREADABLE)
    }

    /// An outage or a rate limit: the same request may succeed later.
    pub fn may_pass(&self) -> bool {
        self.is_outage() || self.reason == Reason::RateLimited
    }

    pub fn is_not_found(&self) -> bool {
        self.reason == Reason::ParamInvalid && self.get("rule") == Some(NOT_FOUND)
    }
}

impl From<Refusal> for TableError {
    fn from(refusal: Refusal) -> Self {
        Self {
            retry: refusal.may_pass(),
            reason: refusal.reason.as_str().to_owned(),
            message: refusal.message,
            metadata: refusal.metadata,
        }
    }
}

impl From<TableError> for Refusal {
    fn from(error: TableError) -> Self {
        Self {
            reason: Reason::parse(&error.reason).unwrap_or(Reason::Unavailable),
            message: error.message,
            metadata: error.metadata,
        }
    }
}

#[cfg(feature = "grpc")]
mod status {
    use tonic::{Code, Status};
    use tonic_types::{ErrorDetails, StatusExt};

    use super::{Reason, Refusal};

    impl From<Refusal> for Status {
        fn from(refusal: Refusal) -> Self {
            let code = if refusal.is_not_found() {
                Code::NotFound
            } else {
                refusal.reason.code()
            };
            let reason = refusal.reason.as_str();
            let details = ErrorDetails::with_error_info(reason, "croupier", refusal.metadata);
            Self::with_error_details(code, refusal.message, details)
        }
    }

    impl Refusal {
        /// `None` for a status that the server did not choose, such as a broken connection.
        pub fn from_status(status: &Status) -> Option<Self> {
            let info = status.get_details_error_info()?;
            Some(Self {
                reason: Reason::parse(&info.reason)?,
                message: status.message().to_owned(),
                metadata: info.metadata,
            })
        }
    }
}
