//! What stands for signals: a console's events, and named events between xjob's own processes.

use super::interrupter;
use super::job_object::name_for;
use super::security::Private;
use super::table::Open;
use super::win32::{self, Event, Trigger, check};
use crate::poll::{Pollable, Source};
use crate::tree::{Birth, Process};
use crate::{Ignore, Pid, Signal};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError, Weak};
use std::time::Duration;
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading::{CreateEventW, EVENT_MODIFY_STATE, OpenEventW};
use windows_sys::core::BOOL;

/// Windows ends a process when its handler returns from a closing console, and after 5 s at most.
const TIME_TO_HANG_UP: Duration = Duration::from_secs(5);

static INBOXES: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());
static LEAVES_CTRL_C: AtomicBool = AtomicBool::new(false);

/// They have Linux's numbers, so that statuses and reports are the same.
impl Signal {
    pub const HANG_UP: Self = Self::from_kernel(1);
    pub const INTERRUPT: Self = Self::from_kernel(2);
    pub const QUIT: Self = Self::from_kernel(3);
    pub const KILL: Self = Self::from_kernel(9);
    pub const PIPE: Self = Self::from_kernel(13);
    pub const TERMINATE: Self = Self::from_kernel(15);
    pub const CHILD: Self = Self::from_kernel(17);
    pub const CONTINUE: Self = Self::from_kernel(18);
    pub const STOP: Self = Self::from_kernel(19);
    pub const SUSPEND: Self = Self::from_kernel(20);
    pub const FILE_TOO_LARGE: Self = Self::from_kernel(25);
    pub const RESIZED: Self = Self::from_kernel(28);

    pub(crate) const EXPECTED: &str =
        "Windows has no such signal; INT and TERM send Ctrl-C, and KILL ends the processes";

    pub(crate) fn sendable() -> impl Iterator<Item = Self> {
        [Self::INTERRUPT, Self::KILL, Self::TERMINATE].into_iter()
    }

    /// No event comes to a process that has been told to ignore it.
    pub fn is_ignored(self) -> bool {
        false
    }

    /// Ends this process so that a calling shell sees an interruption.
    pub fn die(self) -> ! {
        crate::process::exit_now(match self {
            Self::INTERRUPT => STATUS_CONTROL_C_EXIT.cast_unsigned(),
            _ => self.shell_status(),
        })
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        match self {
            Self::INTERRUPT => Some("SIGINT"),
            Self::KILL => Some("SIGKILL"),
            Self::TERMINATE => Some("SIGTERM"),
            _ => None,
        }
    }

    fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// Signals each of these processes that is still alive. INT and TERM are Ctrl-C, once for each
/// console. That reaches all who are on it, so none is sent to a console with a `spared` process.
pub fn send_to_each(processes: &[&Process], spared: &[Process], signal: Signal) {
    let is_ctrl_c = [Signal::INTERRUPT, Signal::TERMINATE].contains(&signal);
    let (by_console, singly): (Vec<&Process>, Vec<_>) =
        processes.iter().partition(|process| is_ctrl_c && !process.is_supervisor);
    singly.iter().for_each(|process| process.signal(signal));
    if !by_console.is_empty() {
        interrupter::run(&by_console, spared).ignore("whoever needs them to end kills them later");
    }
}

/// It fails with `NotFound` if that process has no inbox for the signal.
pub(super) fn post(pid: Pid, birth: Birth, signal: Signal) -> io::Result<()> {
    let name = name_for(signal.0, pid, birth);
    // SAFETY: the name ends with a NUL.
    let event = unsafe { win32::own(OpenEventW(EVENT_MODIFY_STATE, 0, name.as_ptr())) };
    event.map(|event| Event(event).set())
}

/// Gives a signal to each of this process's inboxes that catches it. Says whether there was one.
pub(super) fn raise(signal: Signal) -> bool {
    let inboxes = INBOXES.lock().unwrap_or_else(PoisonError::into_inner);
    let catching =
        inboxes.iter().filter_map(Weak::upgrade).filter(|it| it.caught & signal.bit() != 0);
    let give = |inbox: &Arc<Shared>| {
        inbox.waiting.fetch_or(signal.bit(), Ordering::SeqCst);
        inbox.arrived.set();
    };
    catching.inspect(give).count() > 0
}

fn handle_console_events() {
    unsafe extern "system" fn handle(event: u32) -> BOOL {
        BOOL::from(match event {
            CTRL_C_EVENT | CTRL_BREAK_EVENT if LEAVES_CTRL_C.load(Ordering::SeqCst) => true,
            CTRL_C_EVENT => raise(Signal::INTERRUPT),
            CTRL_BREAK_EVENT => raise(Signal::TERMINATE),
            _ => raise(Signal::HANG_UP).then(|| std::thread::sleep(TIME_TO_HANG_UP)).is_some(),
        })
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: the handler runs on a thread of its own, so it may lock and allocate.
        check(unsafe { SetConsoleCtrlHandler(Some(handle), 1) }).ignore("there is no console");
    });
}

/// For a process on a job's console, where Ctrl-C is meant for the job. Children do not inherit it.
pub(super) fn leave_ctrl_c_to_others() {
    LEAVES_CTRL_C.store(true, Ordering::SeqCst);
    handle_console_events();
    // SAFETY: it takes numbers. It undoes the caller's choice to ignore Ctrl-C, which children inherit.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

/// A supervisor has seen to this already, and no other process passes a choice on to a job.
pub fn restore_defaults() {}

/// Signals that are held back until they are caught.
pub struct Held(io::Result<Inbox>);

impl Held {
    pub fn new(signals: &[Signal]) -> Self {
        Self(Inbox::open(signals))
    }

    pub fn catch(self) -> io::Result<Inbox> {
        self.0
    }
}

/// Catches signals and is readable while any is waiting.
pub struct Inbox {
    shared: Arc<Shared>,
    _from_others: Vec<Trigger>,
}

/// Each number has one bit for each signal.
struct Shared {
    caught: u64,
    waiting: AtomicU64,
    arrived: Event,
}

impl Inbox {
    pub fn open(signals: &[Signal]) -> io::Result<Self> {
        let caught = signals.iter().fold(0, |all, signal| all | signal.bit());
        let shared = Arc::new(Shared { caught, waiting: 0.into(), arrived: Event::new()? });
        let mut inboxes = INBOXES.lock().unwrap_or_else(PoisonError::into_inner);
        inboxes.retain(|inbox| inbox.strong_count() > 0);
        inboxes.push(Arc::downgrade(&shared));
        drop(inboxes);
        handle_console_events();

        let (private, birth) = (Private::channel()?, Open::new(Pid::current())?.birth()?);
        let listen = |&signal: &Signal| {
            let name = name_for(signal.0, Pid::current(), birth);
            // SAFETY: the name ends with a NUL, and the attributes outlive the call.
            let event =
                unsafe { win32::own(CreateEventW(private.attributes(), 0, 0, name.as_ptr())) };
            Trigger::new(event?, signal, true)
        };
        let posted = signals.iter().filter(|it| [Signal::TERMINATE, Signal::QUIT].contains(it));
        Ok(Self { shared, _from_others: posted.map(listen).collect::<io::Result<_>>()? })
    }

    pub fn take(&mut self) -> Vec<Signal> {
        self.shared.arrived.reset();
        let waiting = self.shared.waiting.swap(0, Ordering::SeqCst);
        (0..64).map(Signal).filter(|signal| waiting & signal.bit() != 0).collect()
    }
}

impl Pollable for Inbox {
    fn source(&self) -> Source<'_> {
        self.shared.arrived.source()
    }
}
