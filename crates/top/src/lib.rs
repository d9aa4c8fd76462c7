//! `xjob top`: jobs, the selected one's output and pending approvals, on a full screen.

mod actions;
mod app;
mod controls;
mod display;
mod keys;
mod output;
mod snapshot;
mod tasks;
mod view;

use app::{App, Leave};
use display::Display;
use std::io::Read;
use xjob_common::Result;
use xjob_ops::Caller;
use xjob_ops::list::Scope;
use xjob_sys::Signal;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::signals::Inbox;
use xjob_sys::stdio::Streams;

const ENDING: [Signal; 4] = [Signal::TERMINATE, Signal::HANG_UP, Signal::INTERRUPT, Signal::QUIT];
const KEY_BYTES: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct Options {
    /// The scope that top opens with.
    pub scope: Scope,
    pub has_colour: bool,
}

/// Returns when the person quits. A signal ends the process, once the terminal is restored.
pub fn run(caller: Caller, options: Options) -> Result<()> {
    let mut app = App::new(caller, options)?;
    let mut signals = Inbox::open(&[&ENDING[..], &[Signal::RESIZED]].concat())?;
    display::restore_on_panic();
    loop {
        let leave = interact(&mut app, &mut signals)?;
        let signal = match leave {
            Leave::Quit => break,
            Leave::Signalled(signal) => Some(signal),
            Leave::Attach(id) => actions::attach(&mut app, id, &mut signals)?,
        };
        if let Some(signal) = signal {
            signal.die();
        }
    }
    app.tasks.finish_actions();
    Ok(())
}

fn ending_signal(signals: &mut Inbox) -> Option<Signal> {
    signals.take().into_iter().find(|signal| ENDING.contains(signal))
}

fn interact(app: &mut App, signals: &mut Inbox) -> Result<Leave> {
    let mut display = Display::open(app.options.has_colour)?;
    let (mut keyboard, mut typed) = (Streams::STANDARD.input, vec![0; KEY_BYTES]);
    loop {
        app.advance();
        display.show(|buffer| view::draw(app, buffer))?;
        let mut poll = Poll::new();
        poll.readable(true, keyboard);
        poll.readable(false, signals.source());
        poll.readable(false, app.tasks.source());
        let has_keys = poll.wait(app.next_look())?.contains(&true);
        if let Some(signal) = ending_signal(signals) {
            return Ok(Leave::Signalled(signal));
        } else if !has_keys {
            continue;
        }
        let Ok(length @ 1..) = keyboard.read(&mut typed) else {
            return Ok(Leave::Signalled(Signal::HANG_UP));
        };
        for key in keys::parse(&String::from_utf8_lossy(&typed[..length])) {
            if let Some(leave) = controls::press(app, key) {
                return Ok(leave);
            }
        }
    }
}
