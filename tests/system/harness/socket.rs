//! A WebSocket at /play that speaks JSON, with nothing of our own clients in it.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message, client::ClientRequestBuilder},
};

use super::{Player, Process, soon};

pub struct Socket {
    pub frames: WebSocketStream<TcpStream>,
    /// The tables' messages that came while a result was awaited.
    pub news: Vec<Value>,
}

impl Socket {
    pub async fn try_open(server: &Process, headers: &[(&str, &str)]) -> Result<Self, Error> {
        let url = format!("ws://{}/play", server.address()).parse().unwrap();
        let request = (headers.iter()).fold(ClientRequestBuilder::new(url), |request, header| {
            request.with_header(header.0, header.1)
        });
        let connection = TcpStream::connect(server.address()).await.unwrap();
        let (frames, _) = client_async(request, connection).await?;
        let news = Vec::new();
        Ok(Self { frames, news })
    }

    pub async fn open(server: &Process, headers: &[(&str, &str)]) -> Self {
        Self::try_open(server, headers).await.unwrap()
    }

    /// Signed in by the first message, as a browser would.
    pub async fn of(server: &Process, player: &Player) -> Self {
        let mut socket = Self::open(server, &[]).await;
        socket.done(json!({"ticket": player.ticket})).await;
        socket
    }

    pub async fn send(&mut self, request: Value) {
        let frame = Message::text(request.to_string());
        self.frames.send(frame).await.unwrap();
    }

    pub async fn next(&mut self) -> Value {
        let frame = soon("a frame", self.frames.next()).await.unwrap().unwrap();
        assert!(frame.is_text(), "{frame:?}");
        serde_json::from_slice(&frame.into_data()).unwrap()
    }

    async fn read_news(&mut self) -> Value {
        let response = self.next().await;
        assert_eq!(response["error"], Value::Null);
        let tables = response["tables"].as_array().into_iter().flatten();
        self.news.extend(tables.cloned());
        response
    }

    /// The request's result.
    pub async fn ask(&mut self, mut request: Value) -> Value {
        request["tag"] = 7.into();
        self.send(request).await;
        loop {
            if let Some(results) = self.read_news().await["results"].as_array() {
                assert_eq!((results.len(), &results[0]["tag"]), (1, &"7".into()));
                return results[0].clone();
            }
        }
    }

    pub async fn done(&mut self, request: Value) -> Value {
        let result = self.ask(request).await;
        assert_eq!(result["error"], Value::Null);
        result
    }

    /// The first message of a table for which `is_it` holds. Earlier ones are dropped.
    pub async fn until(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(found) = self.news.iter().position(&is_it) {
                return self.news.drain(..=found).next_back().unwrap();
            }
            self.read_news().await;
        }
    }

    /// Expects the last message and the close frame, both with this reason. Gives the error.
    pub async fn closed(self, reason: &str) -> Value {
        self.closed_with(1008, reason).await
    }

    /// Likewise, with this close code unless the error asks for a retry.
    pub async fn closed_with(mut self, code: u16, reason: &str) -> Value {
        let error = loop {
            if let Some(error) = self.next().await.get("error") {
                break error.clone();
            }
        };
        assert_eq!(error["reason"], reason, "{error}");
        let Some(Ok(Message::Close(Some(frame)))) = self.frames.next().await else {
            panic!("no close frame follows {error}");
        };
        let code = if error["retry"] == true { 1013 } else { code };
        assert_eq!((u16::from(frame.code), &*frame.reason), (code, reason));
        error
    }
}
