//! Stdin and stdout as a transport that tells when the client has gone.

use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use std::io;
use tokio::io::{
    AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout, stdin, stdout,
};
use tokio::sync::watch;
use xjob_sys::Ignore;

/// The transport refuses a longer message once that has ended.
const LONGEST_MESSAGE: u64 = 16 << 20;
/// A line this long is taken for one that never ends.
const ENDLESS: u64 = 4 * LONGEST_MESSAGE;

pub struct Connection {
    streams: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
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
    /// `input` is the far end of what [`pass_on_stdin`] writes to.
    pub fn new(input: DuplexStream) -> (Self, HangUp) {
        let (has_ended, hang_up) = watch::channel(false);
        let streams =
            AsyncRwTransport::new(input, stdout()).with_max_line_length(LONGEST_MESSAGE as usize);
        (Self { streams, has_ended }, HangUp(hang_up))
    }
}

/// Mends each message on the way, since the transport would drop one with half a character unanswered.
pub async fn pass_on_stdin(mut transport: DuplexStream) -> io::Result<()> {
    let (mut input, mut length) = (BufReader::new(stdin()), 0);
    while length < ENDLESS {
        let mut line = Vec::new();
        (&mut input).take(LONGEST_MESSAGE).read_until(b'\n', &mut line).await?;
        length = if line.ends_with(b"\n") { 0 } else { length + line.len() as u64 };
        xjob_text::replace_lone_surrogates(&mut line);
        if line.is_empty() || transport.write_all(&line).await.is_err() {
            return Ok(());
        }
    }
    Err(io::Error::other("a message is longer than 16 MiB, and does not end"))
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
