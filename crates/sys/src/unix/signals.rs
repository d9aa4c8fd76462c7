//! Catching, holding and ignoring signals.

use crate::platform::HIGHEST_SIGNAL;
use crate::tree::Process;
use crate::{Ignore, Signal};
use std::io::{PipeReader, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{io, ptr};

impl Signal {
    pub const CHILD: Self = Self::from_kernel(libc::SIGCHLD);
    pub const CONTINUE: Self = Self::from_kernel(libc::SIGCONT);
    pub const FILE_TOO_LARGE: Self = Self::from_kernel(libc::SIGXFSZ);
    pub const HANG_UP: Self = Self::from_kernel(libc::SIGHUP);
    pub const INTERRUPT: Self = Self::from_kernel(libc::SIGINT);
    pub const KILL: Self = Self::from_kernel(libc::SIGKILL);
    pub const PIPE: Self = Self::from_kernel(libc::SIGPIPE);
    pub const QUIT: Self = Self::from_kernel(libc::SIGQUIT);
    pub const STOP: Self = Self::from_kernel(libc::SIGSTOP);
    pub const SUSPEND: Self = Self::from_kernel(libc::SIGTSTP);
    pub const RESIZED: Self = Self::from_kernel(libc::SIGWINCH);
    pub const TERMINATE: Self = Self::from_kernel(libc::SIGTERM);

    pub(crate) const EXPECTED: &str =
        "expected a signal's name or number, such as HUP, SIGUSR1 or 2";

    pub(crate) fn sendable() -> impl Iterator<Item = Self> {
        (1..=HIGHEST_SIGNAL).map(Self::from_kernel)
    }

    /// Whether the caller chose to ignore it, as `nohup` does.
    pub fn is_ignored(self) -> bool {
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: a null new action only reads the current one, into memory of the right type,
        // for which all zeroes is a valid value too.
        unsafe {
            libc::sigaction(self.number(), ptr::null(), action.as_mut_ptr());
            action.assume_init().sa_sigaction == libc::SIG_IGN
        }
    }

    /// Ends this process by the signal, so that a calling shell sees an interruption.
    pub fn die(self) -> ! {
        signal_hook::low_level::emulate_default_handler(self.number())
            .ignore("the exit status then names the signal");
        crate::process::exit_now(self.shell_status())
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        signal_hook::low_level::signal_name(self.number())
    }
}

/// Signals each of these processes that is still alive, which reaches no other.
pub fn send_to_each(processes: &[&Process], _spared: &[Process], signal: Signal) {
    processes.iter().for_each(|process| process.signal(signal));
}

/// Signals that are held back until they are caught, so that none is lost around a fork.
pub struct Held {
    signals: Vec<Signal>,
}

impl Held {
    /// Any others that the caller had blocked are let through.
    pub fn new(signals: &[Signal]) -> Self {
        set_mask(signals);
        Self { signals: signals.into() }
    }

    pub fn catch(self) -> io::Result<Inbox> {
        Inbox::open(&self.signals)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        set_mask(&[]);
    }
}

fn set_mask(blocked: &[Signal]) {
    let mut set = MaybeUninit::<libc::sigset_t>::uninit();
    // SAFETY: `sigemptyset` initialises the set before the other calls read it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in blocked {
            libc::sigaddset(set.as_mut_ptr(), signal.number());
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, set.as_ptr(), ptr::null_mut());
    }
}

/// Undoes what the caller ignored, which children would otherwise inherit.
/// SIGPIPE stays ignored here; the standard library restores it in each child.
pub fn restore_defaults() {
    for number in (1..=HIGHEST_SIGNAL).filter(|&number| number != libc::SIGPIPE) {
        // SAFETY: the default action runs none of our code; invalid numbers only fail.
        unsafe { libc::signal(number, libc::SIG_DFL) };
    }
}

/// Children inherit this, until they call [`restore_defaults`].
pub fn ignore_requests_to_end() {
    for number in
        [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2]
    {
        // SAFETY: ignoring a signal runs none of our code.
        unsafe { libc::signal(number, libc::SIG_IGN) };
    }
}

/// Catches signals and is readable while any is waiting.
///
/// It wakes through a pipe. The library's own way needs `send`, which a sandbox may forbid.
pub struct Inbox {
    /// One bit for each signal.
    waiting: Arc<AtomicU64>,
    wakes: PipeReader,
    handlers: Vec<signal_hook::SigId>,
}

impl Inbox {
    pub fn open(signals: &[Signal]) -> io::Result<Self> {
        let (wakes, waker) = io::pipe()?;
        crate::descriptors::set_nonblocking(&wakes)?;
        crate::descriptors::set_nonblocking(&waker)?;
        let (waker, mut inbox) =
            (Arc::new(waker), Self { waiting: Arc::default(), wakes, handlers: Vec::new() });
        for signal in signals {
            let (waiting, waker, bit) = (inbox.waiting.clone(), waker.clone(), 1 << (signal.0 - 1));
            let note = move || {
                waiting.fetch_or(bit, Ordering::SeqCst);
                rustix::io::write(&*waker, &[0]).ignore("a full pipe is readable already");
            };
            // SAFETY: the handler sets a bit and makes one system call, and neither allocates nor locks.
            inbox
                .handlers
                .push(unsafe { signal_hook::low_level::register(signal.number(), note) }?);
        }
        set_mask(&[]);
        Ok(inbox)
    }

    pub fn take(&mut self) -> Vec<Signal> {
        while matches!(self.wakes.read(&mut [0; 256]), Ok(256)) {}
        let waiting = self.waiting.swap(0, Ordering::SeqCst);
        (0..64).filter(|bit| waiting >> bit & 1 == 1).map(|bit| Signal(bit + 1)).collect()
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.handlers.drain(..).for_each(|handler| _ = signal_hook::low_level::unregister(handler));
    }
}

impl AsFd for Inbox {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.wakes.as_fd()
    }
}
