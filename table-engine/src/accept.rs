//! The connections to the engine's port, with TLS and without.

use std::{convert::Infallible, io, time::Duration};

use croupier_proto::link;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::mpsc::Sender,
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

/// Without a pause, the loop would spin while the process is out of file descriptors.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);
/// The first byte of a client that speaks TLS. In clear, HTTP/2 begins with a letter.
const HANDSHAKE: u8 = 22;

#[derive(Clone)]
pub struct Sorter {
    pub tls: TlsAcceptor,
    pub encrypted: Sender<io::Result<TlsStream<TcpStream>>>,
    /// `None` where the port takes nothing but TLS.
    pub clear: Option<Sender<io::Result<TcpStream>>>,
}

impl Sorter {
    pub async fn run(self, listener: TcpListener) -> Infallible {
        loop {
            match listener.accept().await {
                Ok((socket, _)) => {
                    tokio::spawn(timeout(link::KEEPALIVE_TIMEOUT, self.clone().sort(socket)));
                }
                Err(_) => sleep(PAUSE_AFTER_ERROR).await,
            }
        }
    }

    async fn sort(self, socket: TcpStream) -> Option<()> {
        socket.set_nodelay(true).ok()?;
        let mut first = [0];
        socket.peek(&mut first).await.ok()?;
        if first == [HANDSHAKE] {
            let stream = self.tls.accept(socket).await.ok()?;
            self.encrypted.send(Ok(stream)).await.ok()
        } else {
            self.clear?.send(Ok(socket)).await.ok()
        }
    }
}
