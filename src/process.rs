//! What any of the commands needs from the process that runs it.

use std::{
    io::{self, ErrorKind},
    thread::available_parallelism,
    time::Duration,
};

use anyhow::{Result, anyhow};
use tokio::{net::TcpListener, runtime::Builder};
use tokio_util::sync::CancellationToken;

/// mimalloc keeps the small objects of many connections close together, which saves a tenth of the CPU.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    croupier_lobby::use_ring();
    // Each player holds a socket, and the usual soft limit is 1,024. If raising it fails, the old
    // limit stays.
    let _ = rlimit::increase_nofile_limit(u64::MAX);

    // On one core, a scheduler that hands work between threads costs a fifth more.
    let mut builder = match available_parallelism()?.get() {
        1 => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder.enable_all().build()?;
    #[cfg(feature = "mimalloc")]
    runtime.spawn(return_freed_memory());
    let outcome = runtime.block_on(command);
    // A task that is stuck must not keep the process.
    runtime.shutdown_timeout(Duration::from_millis(200));
    outcome
}

/// mimalloc gives freed pages back only as it frees further ones. A steady server frees none, and
/// would keep for good what its last burst of connections took.
#[cfg(feature = "mimalloc")]
async fn return_freed_memory() {
    let (shortest, longest) = (Duration::from_secs(2), Duration::from_secs(60));
    let mut pause = shortest;
    loop {
        tokio::time::sleep(pause).await;
        let start = std::time::Instant::now();
        mimalloc::collect(true);
        // Collecting walks the whole heap, so a large one is left alone for longer.
        pause = (start.elapsed() * 1000).clamp(shortest, longest);
    }
}

/// Listens on the address that `flag` gave. An error says what to do about the failure.
pub async fn bind(flag: &str, address: &str) -> Result<TcpListener> {
    TcpListener::bind(address.trim()).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is in use: stop what listens there, or give {flag} another port"),
        ErrorKind::PermissionDenied => anyhow!("this user may not listen on {address}: give {flag} a port above 1023"),
        ErrorKind::AddrNotAvailable => anyhow!("{address} is not an address of this machine: give {flag} one that is, or 0.0.0.0:PORT for all"),
        _ => anyhow!("cannot listen on {address} ({error}): {flag} takes HOST:PORT, such as 127.0.0.1:8080"),
    })
}

/// Cancelled by Ctrl-C, or by the system's request to stop.
pub fn shutdown_signal() -> io::Result<CancellationToken> {
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        )
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::windows::{ctrl_c, ctrl_close};
        (ctrl_close()?, ctrl_c()?)
    };
    let token = CancellationToken::new();
    let shutdown = token.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        shutdown.cancel();
    });
    Ok(token)
}
