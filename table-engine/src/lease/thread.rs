//! Runs the keeper on a thread and a connection of its own, so that an overloaded engine keeps its
//! leases. Other engines take the end of that connection's session as a sign of death.

use std::time::Duration;

use croupier_proto::time;
use croupier_store::Store;
use tokio::sync::{mpsc, watch};

use super::{Effect, Held, Input, Keeper, Standing};

pub type Inbox = mpsc::UnboundedSender<Input>;

/// Returns the keeper's inbox, and a channel of what the engine holds. That channel closes once the
/// engine has left.
pub fn spawn(keeper: Keeper, store: &Store) -> anyhow::Result<(Inbox, watch::Receiver<Box<Held>>)> {
    let (inbox, inputs) = mpsc::unbounded_channel();
    let (held, receiver) = watch::channel(Held::nothing(Standing::Unready));
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let (runtime, store) = (runtime.enable_all().build()?, store.dedicated()?);
    let thread = std::thread::Builder::new().name("leases".into());
    thread.spawn(move || runtime.block_on(run(keeper, store, inputs, held)))?;
    Ok((inbox, receiver))
}

async fn run(
    mut keeper: Keeper,
    store: Store,
    mut inputs: mpsc::UnboundedReceiver<Input>,
    held: watch::Sender<Box<Held>>,
) {
    let mut query = None;
    loop {
        let wait = keeper.wake_at().map_or(0, |at| at - time::now()).max(0);
        let effects = match query.take() {
            Some(query) => {
                let outcome = super::Query::run(query, &store).await;
                keeper.handle(Input::Store(outcome), time::now())
            }
            None => tokio::select! {
                biased;
                Some(input) = inputs.recv() => keeper.handle(input, time::now()),
                () = tokio::time::sleep(Duration::from_millis(wait as u64)) => {
                    keeper.poll(time::now()).into_iter().collect()
                }
            },
        };
        for effect in effects {
            match effect {
                Effect::Query(next) => query = Some(next),
                Effect::Dealer(latest) => drop(held.send_replace(latest)),
                Effect::Left => return,
            }
        }
    }
}
