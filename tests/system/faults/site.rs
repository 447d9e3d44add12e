//! A cluster in which every connection passes through a proxy.

use crate::harness::*;

pub struct Site {
    pub lobbies: Vec<Node>,
    pub engines: Vec<Node>,
    pub postgres: Postgres,
    pub receiver: Receiver,
}

pub struct Node {
    pub process: Process,
    pub to_database: Proxy,
    /// Clients reach a lobby through it, and lobbies an engine.
    pub front: Proxy,
}

impl Site {
    pub async fn start() -> Self {
        let postgres = Postgres::start().await;
        let mut site = Self {
            lobbies: Vec::new(),
            engines: Vec::new(),
            postgres,
            receiver: Receiver::start().await,
        };
        for _ in 0..3 {
            site.add_engine().await;
        }
        for _ in 0..2 {
            let node = site
                .start_node(|database, _| site.receiver.on(lobby(database)))
                .await;
            site.lobbies.push(node);
        }
        site
    }

    pub fn urls(&self) -> Vec<String> {
        self.lobbies.iter().map(|node| node.front.url()).collect()
    }

    pub async fn add_engine(&mut self) {
        let node = self
            .start_node(|database, front| engine(database).flag("advertise", front.address))
            .await;
        self.engines.push(node);
    }

    async fn start_node(&self, launch: impl FnOnce(&Database, &Proxy) -> Launch) -> Node {
        let (database, port) = (self.postgres.database(), Port::reserve());
        let (to_database, front) = (
            Proxy::to(database.address()).await,
            Proxy::to(port.address).await,
        );
        let mut process = launch(&database.through(to_database.address), &front).spawn_on(port);
        process.ready().await;
        Node {
            process,
            to_database,
            front,
        }
    }
}
