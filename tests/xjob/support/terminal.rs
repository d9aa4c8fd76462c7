use super::Ran;
use super::call::Call;
use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use std::fs::File;
use std::io::Write;
use std::process::Command;

/// A snippet on a pseudo-terminal. All that the terminal is sent counts as its stdout.
pub struct Terminal {
    call: Call,
    keyboard: File,
}

impl Terminal {
    pub(super) fn open(mut command: Command, snippet: &str) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
        #[cfg(target_os = "linux")]
        let flags = flags | OpenptFlags::CLOEXEC;
        let keyboard = File::from(openpt(flags).unwrap());
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let (path, flags) = (ptsname(&keyboard, []).unwrap(), OFlags::RDWR | OFlags::NOCTTY);
        let device = rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::empty()).unwrap();
        let stream = || device.try_clone().unwrap();
        let child = command.stdin(stream()).stdout(stream()).stderr(stream()).spawn().unwrap();
        let screen = keyboard.try_clone().unwrap();
        Self { call: Call::new(child, snippet, screen, std::io::empty()), keyboard }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, rows: u16, columns: u16) {
        let size = Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&self.keyboard, size).unwrap();
    }

    #[track_caller]
    pub fn await_output(&mut self, text: &str) {
        self.call.await_output(text);
    }

    #[track_caller]
    pub fn finish(self) -> Ran {
        self.call.finish()
    }
}
