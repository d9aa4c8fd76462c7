//! The supervisor's end of the control socket. No client can make it wait.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::io;
use xjob_common::control::{Link, Numbered, Reply, Request, RequestId};
use xjob_common::state::State;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::socket::{Listener, Stream};
use xjob_text::Offset;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The call that started the job. The job is in the foreground for as long as that stays.
    Launcher,
    Observer,
}

impl ClientId {
    const LAUNCHER: Self = Self(0);

    pub fn role(self) -> Role {
        if self == Self::LAUNCHER { Role::Launcher } else { Role::Observer }
    }
}

/// Where a reply goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Asker {
    pub client: ClientId,
    request_id: RequestId,
}

impl Asker {
    pub const LAUNCH: Self = Self { client: ClientId::LAUNCHER, request_id: RequestId::LAUNCH };
}

#[derive(Clone, Copy)]
pub enum Call {
    Connecting,
    From(ClientId),
}

struct Client {
    link: Link,
    watches_output: bool,
}

pub struct Clients {
    /// Absent where sockets are forbidden, and once the supervisor is leaving.
    listener: Option<Listener>,
    connected: BTreeMap<ClientId, Client>,
    newest: ClientId,
    /// Descriptors have run out; callers stay queued until a client leaves.
    is_full: bool,
    /// How far the log may grow, by the word of the last client that has asked.
    pace: Option<(ClientId, Offset)>,
}

impl Clients {
    pub fn new(listener: Option<Listener>, launcher: Stream) -> Self {
        let launcher = Client { link: Link::new(launcher), watches_output: false };
        let connected = BTreeMap::from([(ClientId::LAUNCHER, launcher)]);
        Self { listener, connected, newest: ClientId::LAUNCHER, is_full: false, pace: None }
    }

    pub fn enlist<'a, Label: From<Call>>(&'a self, poll: &mut Poll<'a, Label>) {
        if let Some(listener) = self.listener.as_ref().filter(|_| !self.is_full) {
            poll.readable(Call::Connecting.into(), listener.source());
        }
        for (&id, client) in &self.connected {
            client.link.enlist(poll, || Call::From(id).into());
        }
    }

    pub fn accept(&mut self) {
        match self.listener.as_mut().map_or(Ok(None), Listener::accept) {
            Ok(Some(stream)) => {
                let mut link = Link::new(stream);
                // The job may have changed between the client's look and this moment.
                link.notify();
                self.newest = ClientId(self.newest.0 + 1);
                self.connected.insert(self.newest, Client { link, watches_output: false });
            }
            Ok(None) => {}
            Err(error) => {
                self.is_full = xjob_sys::command::is_out_of_resources(&error)
                    && error.kind() != io::ErrorKind::WouldBlock
                    && self.connected.keys().any(|id| id.role() == Role::Observer);
            }
        }
    }

    pub fn requests(&mut self, id: ClientId) -> Vec<(Asker, Request)> {
        #[derive(Deserialize)]
        struct Anything {}

        let Some(Client { link, .. }) = self.connected.get_mut(&id) else { return Vec::new() };
        link.exchange();
        let mut requests = Vec::new();
        while let Some(line) = link.next_line() {
            if let Ok(Numbered { request_id, message }) = serde_json::from_slice(&line) {
                requests.push((Asker { client: id, request_id }, message));
            } else {
                let known = serde_json::from_slice::<Numbered<Anything>>(&line);
                let request_id = known.map_or(RequestId::LAUNCH, |request| request.request_id);
                let message = Reply::refusal(
                    "the job was started by another release of xjob, which lacks this",
                );
                link.send(&Numbered { request_id, message });
            }
        }
        if link.is_closed() {
            self.connected.remove(&id);
            self.is_full = false;
        }
        requests
    }

    pub fn is_connected(&self, id: ClientId) -> bool {
        self.connected.contains_key(&id)
    }

    pub fn reply(&mut self, Asker { client, request_id }: Asker, message: Reply) {
        if let Some(client) = self.connected.get_mut(&client) {
            client.link.send(&Numbered { request_id, message });
        }
    }

    pub fn watch_output(&mut self, id: ClientId) {
        if let Some(client) = self.connected.get_mut(&id) {
            client.watches_output = true;
            client.link.notify();
        }
    }

    pub fn pace(&mut self, id: ClientId, until: Offset) {
        self.pace = Some((id, until));
    }

    pub fn allow_output_at(&self, log_end: Offset) -> bool {
        self.pace.is_none_or(|(id, until)| log_end < until || !self.is_connected(id))
    }

    pub fn notify_all(&mut self) {
        self.connected.values_mut().for_each(|client| client.link.notify());
    }

    pub fn send_state(&mut self, state: &State) {
        self.connected.values_mut().for_each(|client| client.link.send_state(state));
    }

    pub fn notify_of_output(&mut self) {
        let watchers = self.connected.values_mut().filter(|client| client.watches_output);
        watchers.for_each(|client| client.link.notify());
    }

    /// Closes every connection that has been sent all its messages. Says whether that was all of them.
    pub fn close_finished(&mut self) -> bool {
        self.listener = None;
        self.connected.retain(|_, client| client.link.has_unsent());
        self.connected.is_empty()
    }
}
