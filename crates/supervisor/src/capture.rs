//! Moving output from the job's pipes to its log, its markers and its relays.

use crate::markers::MarkerWatch;
use crate::relay::Relay;
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use std::time::{Duration, Instant};
use xjob_common::log::{LogPosition, LogWriter, Stream};
use xjob_common::{JobDir, store};
use xjob_sys::descriptors::{bytes_waiting, grow_pipe};
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable};
use xjob_text::{Decoder, Encoding, Offset, UrlScanner};

const BUFFER: usize = 64 << 10;
/// Each read of a full pipe wakes its writer, which costs more than the copy.
const LARGE_BUFFER: usize = 256 << 10;
/// Most jobs print little, and an idle one should not hold a large buffer.
const FIRST_BUFFER: usize = 4 << 10;
/// How much is read before the loop looks at its other duties.
const TURN: u64 = 1 << 20;
/// Large pipes count against a limit for each user, so only a job that prints a lot gets one.
const LARGE_PIPE: usize = 1 << 20;
const LARGE_PIPE_AFTER: u64 = 1 << 20;
/// It is more than the pipes between a command and a few filters hold.
const LAST_BACKLOG: usize = 16 << 20;
/// A job that writes a line at a time goes faster when lines are left to gather for a moment.
const GATHER: Duration = Duration::from_micros(200);

/// What a poll reports for the stream at this position.
#[derive(Clone, Copy)]
pub enum Flow {
    Output(usize),
    RelayRoom(usize),
}

struct Channel {
    stream: Stream,
    pipe: Option<pipe::Reader>,
    relay: Option<Relay>,
}

/// How the bytes that the job writes become the text of its log.
enum Decoding {
    /// Its first output decides, which may begin with a byte order mark.
    Undecided(Encoding),
    Needless,
    /// The log gets the text. This keeps the exact bytes, and has a decoder for each stream.
    Active(Box<(LogWriter, [Decoder; 2])>),
}

/// How far a job's logs have been written.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CapturePosition {
    pub exact: LogPosition,
    decoded: Option<LogPosition>,
}

pub struct Capture {
    pub markers: MarkerWatch,
    pub urls: UrlScanner,
    decoding: Decoding,
    channels: Vec<Channel>,
    buffer: Vec<u8>,
    has_large_pipes: bool,
    last_output: Instant,
    gather_until: Option<Instant>,
}

impl Capture {
    pub fn new(encoding: Encoding, is_split: bool, relays: Vec<Relay>) -> Self {
        let mut relays = relays.into_iter();
        // The first is there for a pty too, whose output is handed in.
        let streams = [Stream::Stdout, Stream::Stderr].into_iter().take(1 + usize::from(is_split));
        let channels = streams.map(|stream| Channel { stream, pipe: None, relay: relays.next() });
        Self {
            markers: MarkerWatch::new(None, Vec::new()),
            urls: UrlScanner::default(),
            decoding: Decoding::Undecided(encoding),
            channels: channels.collect(),
            buffer: vec![0; FIRST_BUFFER],
            has_large_pipes: false,
            last_output: Instant::now(),
            gather_until: None,
        }
    }

    /// Takes the pipes of a new attempt. An earlier one stays for a spared daemon that may write to it.
    pub fn attach(&mut self, markers: MarkerWatch, pipes: Vec<pipe::Reader>) {
        let mut earlier = Vec::new();
        for (channel, pipe) in self.channels.iter_mut().zip(pipes) {
            let (stream, pipe) = (channel.stream, channel.pipe.replace(pipe));
            earlier.push(Channel { stream, pipe, relay: None });
        }
        self.channels.iter_mut().flat_map(|it| &mut it.relay).for_each(|relay| relay.allowance = 0);
        // Output that is handed in has channels with no pipe.
        let current = if earlier.is_empty() { self.channels.len() } else { earlier.len() };
        earlier.extend(self.channels.drain(current..));
        self.channels.extend(earlier.into_iter().filter(|channel| channel.pipe.is_some()));
        (self.markers, self.urls, self.has_large_pipes) = (markers, UrlScanner::default(), false);
    }

    /// How far the exact bytes reach, if the log has their decoded text.
    pub fn exact_end(&self) -> Option<Offset> {
        if let Decoding::Active(active) = &self.decoding { Some(active.0.end()) } else { None }
    }

    pub fn position(&self, log: &LogWriter) -> CapturePosition {
        match &self.decoding {
            Decoding::Active(active) => {
                CapturePosition { exact: active.0.position(), decoded: Some(log.position()) }
            }
            _ => CapturePosition { exact: log.position(), decoded: None },
        }
    }

    /// Goes on with the logs that an earlier supervisor has written.
    pub fn resume(
        &mut self,
        log: &mut LogWriter,
        dir: &JobDir,
        position: CapturePosition,
    ) -> io::Result<()> {
        log.resume(position.exact)?;
        match (position.decoded, &self.decoding) {
            (Some(decoded), &Decoding::Undecided(encoding)) => {
                let encoding = encoding.unless_marked(&log.first_bytes(3));
                let exact = log.resume_decoding()?;
                self.decoding =
                    Decoding::Active((exact, [(); 2].map(|()| encoding.decoder())).into());
                log.resume(decoded)
            }
            // The output that began it is to come again.
            _ if dir.decoded().exists() => store::remove_folder(dir.decoded().path()),
            _ => Ok(()),
        }
    }

    pub fn enlist<'a, Label: From<Flow>>(&'a self, poll: &mut Poll<'a, Label>) {
        for (position, channel) in self.channels.iter().enumerate() {
            if let Some(relay) = channel.relay.as_ref().filter(|relay| relay.has_backlog()) {
                poll.writable(Flow::RelayRoom(position).into(), relay.source());
            }
            if let Some(pipe) = channel
                .pipe
                .as_ref()
                .filter(|_| !channel.is_held_up() && self.gather_until.is_none())
            {
                poll.readable(Flow::Output(position).into(), pipe.source());
            }
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.gather_until.or(self.markers.deadline())
    }

    pub fn keep_time(&mut self) {
        self.gather_until = self.gather_until.filter(|&until| Instant::now() < until);
        self.markers.keep_time();
    }

    pub fn handle(&mut self, log: &mut LogWriter, flow: Flow) {
        match flow {
            Flow::Output(position) => self.take_turn(log, position),
            Flow::RelayRoom(position) => {
                self.channels[position].relay.iter_mut().for_each(Relay::flush)
            }
        }
        self.drop_finished_relays();
    }

    fn take_turn(&mut self, log: &mut LogWriter, position: usize) {
        let mut length = self.read_once(log, position);
        let mut taken = length as u64;
        while length == self.buffer.len() && taken < TURN && !self.channels[position].is_held_up() {
            self.buffer.resize(if self.has_large_pipes { LARGE_BUFFER } else { BUFFER }, 0);
            length = self.read_once(log, position);
            taken += length as u64;
        }
        let now = Instant::now();
        if !self.has_large_pipes && log.end().0 > LARGE_PIPE_AFTER {
            self.has_large_pipes = true;
            self.channels
                .iter()
                .flat_map(|channel| &channel.pipe)
                .for_each(|pipe| grow_pipe(pipe, LARGE_PIPE));
        }
        if self.has_large_pipes && taken < FIRST_BUFFER as u64 && now - self.last_output < GATHER {
            self.gather_until = Some(now + GATHER);
        }
        self.last_output = now;
    }

    fn read_once(&mut self, log: &mut LogWriter, position: usize) -> usize {
        let channel = &mut self.channels[position];
        let Some(pipe) = &mut channel.pipe else { return 0 };
        let length = match pipe.read(&mut self.buffer) {
            // Only the end of the pipe is the end of the output. A read that failed is tried again.
            Err(_) => return 0,
            Ok(0) => {
                channel.pipe = None;
                return 0;
            }
            Ok(length) => length,
        };
        let buffer = std::mem::take(&mut self.buffer);
        self.pass_on(log, position, &buffer[..length]);
        self.buffer = buffer;
        length
    }

    /// Output that was read elsewhere.
    pub fn take(&mut self, log: &mut LogWriter, bytes: &[u8]) {
        self.take_from(log, Stream::Stdout, bytes);
    }

    /// The same, for either stream. Unless the job is split, the two are one.
    pub fn take_from(&mut self, log: &mut LogWriter, stream: Stream, bytes: &[u8]) {
        if !bytes.is_empty() {
            let position = self.channels.iter().position(|channel| channel.stream == stream);
            self.pass_on(log, position.unwrap_or(0), bytes);
        }
    }

    fn pass_on(&mut self, log: &mut LogWriter, position: usize, bytes: &[u8]) {
        if let Decoding::Undecided(encoding) = self.decoding {
            // With no room for a second log, the exact bytes are still kept.
            let is_needed = log.end() == Offset::ZERO && encoding.changes(bytes);
            self.decoding = match is_needed.then(|| log.begin_decoding()) {
                Some(Ok(exact)) => {
                    Decoding::Active((exact, [(); 2].map(|()| encoding.decoder())).into())
                }
                None | Some(Err(_)) => Decoding::Needless,
            };
        }
        let (channel, decoded) = (&mut self.channels[position], &mut String::new());
        let mut text = bytes;
        if let Decoding::Active(active) = &mut self.decoding {
            let (exact, decoders) = &mut **active;
            exact.append(channel.stream, bytes);
            *decoded = decoders[usize::from(channel.stream == Stream::Stderr)].decode(bytes);
            text = decoded.as_bytes();
        }
        log.append(channel.stream, text);
        self.markers.feed(channel.stream, text, log.end());
        self.urls.feed(text);
        channel.relay.iter_mut().for_each(|relay| relay.pass(bytes));
    }

    pub fn is_decoding(&self) -> bool {
        matches!(self.decoding, Decoding::Active(_))
    }

    pub fn relay_to(&mut self, relay: Relay) {
        self.channels[0].relay = Some(relay);
    }

    pub fn is_held_up(&self) -> bool {
        self.channels.iter().any(Channel::is_held_up)
    }

    /// Reads what is in the pipes now and no more, since a survivor may never stop writing.
    pub fn drain(&mut self, log: &mut LogWriter) {
        for position in 0..self.channels.len() {
            let mut waiting = self.channels[position].pipe.as_ref().map_or(0, bytes_waiting);
            let mut tries_left = 3;
            while waiting > 0 && tries_left > 0 {
                let length = self.read_once(log, position);
                waiting = waiting.saturating_sub(length as u64);
                tries_left -= u8::from(length == 0);
            }
        }
        if let Decoding::Active(active) = &mut self.decoding {
            active.0.flush();
        }
        log.flush();
    }

    /// Lets processes that are about to end get rid of their output, however slow its reader is.
    pub fn stop_holding_up(&mut self) {
        let relays = self.channels.iter_mut().flat_map(|channel| &mut channel.relay);
        relays.for_each(|relay| relay.allowance = LAST_BACKLOG);
    }

    pub fn close_relays(&mut self) {
        self.channels.iter_mut().flat_map(|channel| &mut channel.relay).for_each(Relay::close);
        self.drop_finished_relays();
    }

    fn drop_finished_relays(&mut self) {
        for channel in &mut self.channels {
            channel.relay.take_if(|relay| relay.is_finished());
        }
    }

    /// Those that something may still write to.
    pub fn into_pipes(self) -> Vec<pipe::Reader> {
        self.channels.into_iter().filter_map(|channel| channel.pipe).collect()
    }

    pub fn is_relaying(&self) -> bool {
        self.channels.iter().any(|channel| channel.relay.is_some())
    }
}

impl Channel {
    fn is_held_up(&self) -> bool {
        self.relay.as_ref().is_some_and(Relay::holds_up_the_job)
    }
}
