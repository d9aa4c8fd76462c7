//! Stdin and stdout as a transport that tells when the client has gone.

use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use std::io;
use tokio::io::{Stdin, Stdout, stdin, stdout};
use tokio::sync::watch;
use xjob_sys::Ignore;

pub struct Connection {
    streams: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    has_ended: watch::Sender<bool>,
}

/// Unlike a cancellation, this must stop no job.
pub struct HangUp(watch::Receiver<bool>);

impl HangUp {
    pub async fn happens(&self) {
        self.0
            .clone()
            .wait_for(|&has_ended| has_ended)
            .await
            .ignore("a dropped connection has ended too");
    }
}

impl Connection {
    pub fn on_stdio() -> (Self, HangUp) {
        let (has_ended, hang_up) = watch::channel(false);
        (Self { streams: AsyncRwTransport::new(stdin(), stdout()), has_ended }, HangUp(hang_up))
    }
}

impl Transport<RoleServer> for Connection {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.streams.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = self.streams.receive().await;
        if message.is_none() {
            self.has_ended.send_replace(true);
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.streams.close().await
    }
}
