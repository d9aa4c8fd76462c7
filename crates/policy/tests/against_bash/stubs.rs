//! A bash that can run nothing but stubs, and a record of what it did.

use std::io::{Read, Result};
use std::os::unix::{ffi::OsStringExt, fs::PermissionsExt, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, sync::mpsc, time::Duration};

pub const HOME: &str = "hh";
/// The stub that always fails.
pub const FAILING: &str = "no";
const GIVEN_FILES: [&str; 2] = ["p", "pq"];

const STUB: &str = r#"#!/bin/sh
name=${0##*/}
if [ "$name" = missing ]; then name=$1; shift; fi
printf '%s\0' "$name" "$@" >"$RECORDS/runs/$$"
case $name in
    no) exit 1 ;;
    once) [ ! -e "$RECORDS/once" ] && : >"$RECORDS/once" ;;
    *) trap '' PIPE; echo 'p q' 2>&- || : ;;
esac
"#;

/// Every process inherits descriptor 19, so the end of that pipe is the end of them all. With
/// its builtins off, bash hands any name that is no stub's to `missing`.
const STARTUP: &str = r#"exec 19>&2
command_not_found_handle() { missing "$@"; }
enable -n $(compgen -b)
"#;

pub struct Observed {
    pub runs: Vec<Vec<Vec<u8>>>,
    pub written: Vec<Vec<u8>>,
    pub errors: String,
}

pub struct Stubs {
    root: tempfile::TempDir,
    bash: PathBuf,
}

impl Stubs {
    pub fn new() -> Result<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut candidates = std::env::split_paths(&path).map(|folder| folder.join("bash"));
        let bash = candidates.find(|bash| bash.is_file()).ok_or(std::io::ErrorKind::NotFound)?;
        let root = tempfile::tempdir()?;
        fs::write(root.path().join("startup"), STARTUP)?;
        fs::create_dir(root.path().join("bin"))?;
        for name in ["aa", "bb", FAILING, "once", "missing"] {
            let stub = root.path().join("bin").join(name);
            fs::write(&stub, STUB)?;
            fs::set_permissions(&stub, fs::Permissions::from_mode(0o755))?;
        }
        Ok(Self { root, bash })
    }

    pub fn run(&self, text: &str) -> Result<Observed> {
        assert!(!text.contains(['/', '_']), "{text:?} could reach a real program");
        let records = tempfile::tempdir_in(self.root.path())?;
        let (work, runs) = (records.path().join("work"), records.path().join("runs"));
        fs::create_dir(&work)?;
        fs::create_dir(&runs)?;
        GIVEN_FILES.iter().try_for_each(|name| fs::write(work.join(name), "given"))?;
        let mut bash = Command::new(&self.bash);
        bash.args(["--norc", "-c", "--", text, "aa", "p q", "1"]).current_dir(&work).env_clear();
        bash.envs([("HOME", HOME), ("LC_ALL", "C.UTF-8"), ("v", "1 q"), ("w", "q")]);
        bash.env("PATH", self.root.path().join("bin")).env("RECORDS", records.path());
        let errors = errors_of(bash.env("BASH_ENV", self.root.path().join("startup")))?;
        let words = |(_, record): (_, Vec<u8>)| {
            let words = record.strip_suffix(b"\0").unwrap_or_default().split(|&byte| byte == 0);
            words.map(Vec::from).collect()
        };
        let written = files_in(&work)?.into_iter().filter(|(_, content)| content != b"given");
        Ok(Observed {
            runs: files_in(&runs)?.into_iter().map(words).collect(),
            written: written.map(|(name, _)| name).collect(),
            errors,
        })
    }
}

fn errors_of(bash: &mut Command) -> Result<String> {
    let (mut reader, writer) = std::io::pipe()?;
    let mut child =
        bash.stdin(Stdio::null()).stdout(Stdio::null()).stderr(writer).process_group(0).spawn()?;
    bash.stderr(Stdio::null());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut errors = Vec::new();
        sender.send(reader.read_to_end(&mut errors).map(|_| errors))
    });
    let errors = receiver.recv_timeout(Duration::from_secs(30));
    if errors.is_err() {
        let group = rustix::process::Pid::from_child(&child);
        rustix::process::kill_process_group(group, rustix::process::Signal::KILL)?;
    }
    child.wait()?;
    Ok(String::from_utf8_lossy(&errors.map_err(std::io::Error::other)??).into_owned())
}

/// Each name with its content.
fn files_in(folder: &Path) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let read = |entry: fs::DirEntry| Ok((entry.file_name().into_vec(), fs::read(entry.path())?));
    fs::read_dir(folder)?.map(|entry| read(entry?)).collect()
}
