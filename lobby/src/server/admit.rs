//! The layer that refuses a call before its body is read, if the caller may not make it or is over
//! a rate limit.

use std::{
    convert::Infallible,
    future::ready,
    sync::Arc,
    task::{Context, Poll},
};

use croupier_proto::{Reason, Refusal};
use futures_util::TryFutureExt;
use http_body_util::BodyExt;
use tonic::{Code, Status, body::Body};
use tower::Service;

use super::{Answer, Call, Peer, Reply, routes::Route};
use crate::{
    admin::service::authorize,
    auth::{Identity, identified},
    limits::{Held, SignInCharge},
};

#[derive(Clone)]
pub struct Admit<S> {
    pub peer: Arc<Peer>,
    pub inner: S,
}

enum Admitted {
    Plainly,
    /// The call counts against a limit until its answer ends.
    Holding(Held),
    SigningIn(SignInCharge),
}

impl<S> Admit<S> {
    fn check(&self, call: &Call) -> Result<Admitted, Refusal> {
        let limits = &self.peer.server.limits;
        let client = || self.peer.client(call);
        let caller = || identified(call.extensions());
        let charged = match Route::of(call) {
            Route::Health("Watch") | Route::Reflection | Route::OldReflection => {
                return limits.anonymous_stream(client()).map(Admitted::Holding);
            }
            Route::Health(_) => Ok(()),
            Route::Admin(method) if self.peer.serves_admin => {
                authorize(method, call.extensions()).map(drop)
            }
            Route::Admin(_) => {
                let message = "the AdminService is not on this port, but on that of --admin-listen";
                Err(Refusal::new(Reason::Forbidden, message).with("rule", "admin_port"))
            }
            Route::Lobby("SignInAsGuest") => {
                return limits.guest(client()).map(Admitted::SigningIn);
            }
            Route::Lobby("Register" | "SignIn" | "SignInWithToken") => {
                return limits.sign_in(client()).map(Admitted::SigningIn);
            }
            Route::Lobby("ListGames" | "GetTables" | "GetLeaderboard") | Route::Unknown => {
                match caller() {
                    Ok(caller) => limits.call(caller),
                    Err(_) if matches!(call.extensions().get(), Some(Identity::Service(_))) => {
                        Ok(())
                    }
                    Err(_) => limits.anonymous_call(client()),
                }
            }
            Route::Lobby("JoinTable" | "LeaveTable") | Route::Table("WakeUp") => {
                limits.call(caller()?)?;
                limits.seat_change(caller()?)
            }
            Route::Lobby("CreateTable" | "FindMatch" | "Rematch") => {
                limits.call(caller()?)?;
                limits.new_table(caller()?, client())
            }
            // These calls check a password, so a wrong one is charged as a failed sign-in.
            Route::Lobby("ChangePassword" | "DeletePlayer") => {
                limits.player_update(caller()?)?;
                return limits.sign_in(client()).map(Admitted::SigningIn);
            }
            Route::Lobby("ExportPlayer") => limits.export(caller()?),
            Route::Lobby("ReportPlayer") => limits.report(caller()?),
            Route::Lobby("BlockPlayer") => limits.block(caller()?),
            Route::Lobby("UpdatePlayer") => {
                limits.call(caller()?)?;
                limits.player_update(caller()?)
            }
            Route::Lobby(_) | Route::Table(_) => limits.call(caller()?),
        };
        charged.map(|()| Admitted::Plainly)
    }
}

impl<S: Service<Call, Error = Infallible, Future = Answer>> Service<Call> for Admit<S> {
    type Response = Reply;
    type Error = Infallible;
    type Future = Answer;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, call: Call) -> Answer {
        match self.check(&call) {
            Ok(Admitted::Plainly) => self.inner.call(call),
            Ok(Admitted::SigningIn(charge)) => {
                let limits = self.peer.server.limits.clone();
                Box::pin(self.inner.call(call).inspect_ok(move |reply| {
                    // A refusal has its status among the headers, and a success after its body.
                    let status = Status::from_header_map(reply.headers());
                    limits.settle(charge, status.map_or(Code::Ok, |status| status.code()));
                }))
            }
            Ok(Admitted::Holding(held)) => Box::pin(
                self.inner
                    .call(call)
                    .map_ok(|reply| reply.map(|body| keeping(held, body))),
            ),
            Err(refusal) => Box::pin(ready(Ok(Status::from(refusal).into_http()))),
        }
    }
}

fn keeping(held: Held, body: Body) -> Body {
    Body::new(body.map_frame(move |frame| {
        let _until_the_body_is_dropped = &held;
        frame
    }))
}
