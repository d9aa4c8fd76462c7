//! This test program as a job. Its arguments are steps, which it takes in order.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use xjob_sys::Signal;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::signals::Inbox;

pub const FLAG: &str = "--act";

/// Every byte value, in an order that does not repeat soon.
pub fn bytes(length: usize) -> Vec<u8> {
    (0..length).map(|at| (at % 251 + at / 251) as u8).collect()
}

pub fn run_if_called() {
    let mut words = std::env::args().skip(1);
    if words.next().as_deref() != Some(FLAG) {
        return;
    }
    let (mut held, mut requests, mut servers) = (Vec::new(), None, Vec::new());
    while let Some(step) = words.next() {
        let mut word = || words.next().unwrap();
        match step.as_str() {
            "print" => println!("{}", word()),
            "complain" => eprintln!("{}", word()),
            "exit" => std::process::exit(word().parse::<u32>().unwrap().cast_signed()),
            "bytes" => io::stdout().write_all(&bytes(word().parse().unwrap())).unwrap(),
            "flood" => while io::stdout().write_all(&[b'x'; 4096]).is_ok() {},
            "copy" => drop(io::copy(&mut io::stdin(), &mut io::stdout()).unwrap()),
            "echo-line" => println!("got {}", io::stdin().lines().next().unwrap().unwrap()),
            "variable" => println!("{}", std::env::var(word()).unwrap_or_default()),
            "folder" => println!("{}", std::env::current_dir().unwrap().display()),
            "terminal" => println!("terminal: {}", io::stdout().is_terminal()),
            "arguments" => {
                println!("{}", serde_json::json!({ "words": Vec::from_iter(&mut words) }))
            }
            "touch" => drop(File::create(word()).unwrap()),
            "require" => assert!(std::fs::exists(word()).unwrap()),
            "fail-once" => drop(File::create_new(word()).map(|_| std::process::exit(1))),
            "await" => await_file(&word()),
            "forever" => std::thread::sleep(Duration::from_secs(300)),
            // The lock shows that the process lives, in a way that shares nothing with xjob's own.
            "live" => {
                let name = word();
                let file = File::create(format!("{name}.alive")).unwrap();
                held.push(file.lock().map(|()| file).unwrap());
                File::create(name).unwrap();
            }
            "listen" => {
                let port = std::env::var(word()).unwrap().parse().unwrap();
                servers.push(std::net::TcpListener::bind(("127.0.0.1", port)).unwrap());
            }
            "catch" => {
                requests = Some(Inbox::open(&[Signal::INTERRUPT, Signal::TERMINATE]).unwrap())
            }
            "await-request" => {
                let mut poll = Poll::new();
                poll.readable((), requests.as_ref().unwrap().source());
                poll.wait(None).unwrap();
            }
            // The steps up to `end` are a child's, which is not waited for.
            "child" => {
                let mut depth = 1;
                let steps = words.by_ref().take_while(|word| {
                    depth += i32::from(word == "child") - i32::from(word == "end");
                    depth > 0
                });
                let mut command = Command::new(std::env::current_exe().unwrap());
                drop(command.arg(FLAG).args(steps).stdin(Stdio::null()).spawn().unwrap());
            }
            #[cfg(windows)]
            "enclose" => xjob_sys::faults::enclose_in_job_object(word() == "loosely").unwrap(),
            "run" => {
                let status = Command::new(word()).args(&mut words).status().unwrap();
                std::process::exit(status.code().unwrap())
            }
            other => panic!("no step is called {other}"),
        }
    }
    io::stdout().flush().unwrap();
    std::process::exit(0)
}

fn await_file(name: &str) {
    while !std::fs::exists(name).unwrap() && std::fs::exists(".git").unwrap() {
        std::thread::sleep(Duration::from_millis(5));
    }
}
