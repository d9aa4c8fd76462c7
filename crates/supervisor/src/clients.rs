//! The supervisor's end of the control socket. No client can make it wait.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use xjob_common::control::{Link, Reply, Request};
use xjob_common::state::State;
use xjob_sys::poll::Poll;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(u64);

impl ClientId {
    pub const LAUNCHER: Self = Self(0);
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
    listener: UnixListener,
    connected: BTreeMap<ClientId, Client>,
    newest: ClientId,
    /// Descriptors have run out; callers stay queued until a client leaves.
    is_full: bool,
}

impl Clients {
    pub fn new(listener: UnixListener, launcher: UnixStream) -> io::Result<Self> {
        let launcher = Client { link: Link::new(launcher)?, watches_output: false };
        let connected = BTreeMap::from([(ClientId::LAUNCHER, launcher)]);
        Ok(Self { listener, connected, newest: ClientId::LAUNCHER, is_full: false })
    }

    pub fn enlist<'a, Label: From<Call>>(&'a self, poll: &mut Poll<'a, Label>) {
        if !self.is_full {
            poll.readable(Call::Connecting.into(), self.listener.as_fd());
        }
        for (&id, client) in &self.connected {
            poll.readable(Call::From(id).into(), client.link.as_fd());
        }
    }

    pub fn accept(&mut self) {
        match self.listener.accept() {
            Ok((stream, _)) if xjob_sys::socket::peer_is_trusted(&stream) => {
                let Ok(mut link) = Link::new(stream) else { return };
                // The job may have changed between the client's look and this moment.
                link.notify();
                self.newest = ClientId(self.newest.0 + 1);
                self.connected.insert(self.newest, Client { link, watches_output: false });
            }
            Ok(_) => {}
            Err(error) => {
                self.is_full =
                    error.kind() != io::ErrorKind::WouldBlock && !self.connected.is_empty()
            }
        }
    }

    pub fn requests(&mut self, id: ClientId) -> Vec<Request> {
        let Some(client) = self.connected.get_mut(&id) else { return Vec::new() };
        client.link.receive();
        let mut requests = Vec::new();
        while let Some(message) = client.link.next_message() {
            match message {
                Ok(request) => requests.push(request),
                Err(_) => {
                    let reason = "the job was started by an older xjob, which lacks this".into();
                    client.link.send(&Reply::Refused { reason });
                }
            }
        }
        if client.link.is_closed() {
            self.connected.remove(&id);
            self.is_full = false;
        }
        requests
    }

    pub fn is_connected(&self, id: ClientId) -> bool {
        self.connected.contains_key(&id)
    }

    pub fn reply(&mut self, id: ClientId, reply: &Reply) {
        if let Some(client) = self.connected.get_mut(&id) {
            client.link.send(reply);
        }
    }

    pub fn watch_output(&mut self, id: ClientId) {
        if let Some(client) = self.connected.get_mut(&id) {
            client.watches_output = true;
            client.link.notify();
        }
    }

    pub fn notify_all(&mut self) {
        self.connected.values_mut().for_each(|client| client.link.notify());
    }

    pub fn tell_all(&mut self, state: &State) {
        self.connected.values_mut().for_each(|client| client.link.tell(state));
    }

    pub fn notify_of_output(&mut self) {
        let watchers = self.connected.values_mut().filter(|client| client.watches_output);
        watchers.for_each(|client| client.link.notify());
    }
}
