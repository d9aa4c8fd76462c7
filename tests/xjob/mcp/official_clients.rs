//! A whole piece of work with each official client. `tests/clients/install` installs them.

use crate::support::{World, needs_that};

const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients");

/// Failing tests, a server, a prompt, and a file that takes an approval to remove.
fn project() -> World {
    let world = World::new();
    let scripts = [
        ("run-tests", "seq -f 'case %g ok' 5000; echo 'case 5001 FAILED'; seq 5000; exit 1"),
        ("serve", &format!("exec '{CLIENTS}/.venv/bin/python' -m http.server -b 127.0.0.1 0")),
        ("migrate", "read -r -p 'Apply? ' answer; echo \"answer: $answer\""),
    ];
    for (name, text) in scripts {
        world.write(name, format!("#!/usr/bin/env bash\n{text}\n"));
    }
    world.sh("chmod +x run-tests serve migrate; touch stale").ok();
    world.write(
        &world.config,
        r#"allow = ["./run-tests", "./serve", "./migrate", "xsend", "xstop"]"#,
    );
    world
}

fn work_in_python(mode: &str, version: &str) {
    needs_that(&format!("test -x '{CLIENTS}/.venv/bin/python'"));
    let world = project();
    world
        .spawn(&format!("'{CLIENTS}/.venv/bin/python' '{CLIENTS}/work.py' {mode}"))
        .with_patience()
        .finish()
        .ok()
        .shows(version);
    world.sh("xcheck --running -q").prints("");
}

#[test]
fn the_python_client_works_with_no_handshake() {
    work_in_python("auto", "2026-07-28");
}

#[test]
fn the_python_client_works_with_the_handshake() {
    work_in_python("legacy", "2025-11-25");
}

#[test]
fn the_typescript_client_works() {
    needs_that(&format!("test -d '{CLIENTS}/node_modules'"));
    let world = project();
    world
        .spawn(&format!("node '{CLIENTS}/work.mjs'"))
        .with_patience()
        .finish()
        .ok()
        .prints("xjob\n");
    world.sh("xcheck --running -q").prints("");
}
