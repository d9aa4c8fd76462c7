use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use std::os::fd::OwnedFd;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use xjob_sys::Pid;
use xjob_sys::activity::{Doing, Input, doings};
use xjob_test_runner::needs;

struct Program {
    child: Child,
    input: Input,
}

/// The master and the slave.
fn terminal() -> (OwnedFd, OwnedFd) {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave = rustix::fs::open(ptsname(&master, []).unwrap(), flags, Mode::empty()).unwrap();
    (master, slave)
}

impl Program {
    fn start(words: &[&str]) -> Self {
        needs(words[0]);
        let (master, slave) = terminal();
        let stream = || slave.try_clone().unwrap();
        let mut command = Command::new("setsid");
        command.arg("--ctty").args(words).env("TERM", "xterm").env_remove("LESS");
        let child = command.stdin(stream()).stdout(stream()).stderr(stream()).spawn().unwrap();
        Self { child, input: Input::of(&slave).unwrap().with_terminal(master) }
    }

    #[track_caller]
    fn comes_to(&self, doing: &Doing, input: &Input) {
        let start = Instant::now();
        while let now = doings(Pid::of(&self.child), Some(input))
            && !now.contains(doing)
        {
            assert!(start.elapsed().as_secs() < 60, "expected {doing:?}, not {now:?}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

#[test]
fn every_kind_of_prompt_is_seen_to_read_the_terminal() {
    let question = "require('readline').createInterface(process.stdin).question('?', () => {})";
    for (words, is_password) in [
        (&["bash", "-c", "read x"][..], false),
        (&["bash", "-c", "read -t 300 x"], false),
        (&["bash", "-c", "read -s x </dev/tty"], true),
        (&["python3", "-c", "input()"], false),
        (&["python3", "-c", "import readline; input()"], false),
        (&["python3", "-c", "import select; p = select.poll(); p.register(0, 1); p.poll()"], false),
        (&["python3", "-c", "import getpass; getpass.getpass()"], true),
        (&["node", "-e", question], false),
        (&["less", "Cargo.toml"], false),
    ] {
        let program = Program::start(words);
        program.comes_to(&Doing::ReadingInput, &program.input);
        assert_eq!(program.input.is_hiding_a_line(), is_password, "{words:?}");
    }
}

#[test]
fn a_prompt_on_another_terminal_is_not_for_this_input() {
    let program = Program::start(&["bash", "-c", "read x </dev/tty"]);
    let (_master, slave) = terminal();
    let reading = Doing::Reading(xjob_sys::activity::Target::File("/dev/tty".into()));
    program.comes_to(&reading, &Input::of(slave).unwrap());
}

#[test]
fn a_file_is_no_input() {
    for path in ["/dev/null", "Cargo.toml"] {
        assert!(Input::of(std::fs::File::open(path).unwrap()).is_none());
    }
}
