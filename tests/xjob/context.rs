//! `xjob context`.

use crate::support::{World, json};

#[test]
fn it_gives_the_command_folder_status_hints_and_output() {
    let world = World::new();
    world.run("'echo before; gerp x'");
    let ran = world.sh("xjob context").ok().says_nothing();
    let ran = ran.shows("```sh\necho before; gerp x\n```").shows("127").shows("- Hint: ");
    ran.shows(format!("- Folder: {}\n", world.project.display())).shows("```text\nbefore\n");
}

#[test]
fn the_request_comes_first() {
    let world = World::new();
    let id = world.run("false");
    assert!(world.sh("xjob context --as fix").stdout.starts_with("Find why"));
    assert!(world.sh(&format!("xjob context {id} --as explain")).stdout.starts_with("Explain"));
    world.sh("xjob context --json").ok().reports(json!({ "job": { "id": id } }));
    world.sh("xjob context --as poem").exits(125);
}

#[test]
fn output_cannot_end_its_fence() {
    let world = World::new();
    world.run("echo '```'");
    world.sh("xjob context").shows("````text\n```\n````");
}

#[test]
fn long_output_is_an_excerpt_and_stays_unread() {
    let world = World::new();
    let id = world.bg("seq 100000");
    world.await_supervisor(&id);
    world.sh("xjob context").shows("\n100000\n").shows(format!("`xlog {id}`"));
    world.sh("xcheck last").shows("\n100000\n");
}
