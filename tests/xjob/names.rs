//! Ids, names, `last` and projects.

use crate::support::{World, assert_has, json};

#[test]
fn a_name_is_the_projects_newest_job_of_that_name() {
    let world = World::new();
    let old = world.run("-n build echo old");
    world.run("--name build echo new");
    world.run("echo other");
    world.sh(&format!("xlog build; xlog {old}; xlog last")).ok().prints("new\nold\nother\n");
}

#[test]
fn a_running_jobs_name_is_refused() {
    let world = World::new();
    let id = world.bg("-n web sleep 300");
    world.sh("xrun -n web touch ran").exits(125).says(&id).says("--replace");
    world.sh("xbg --json --owner other -n web touch ran").exits(125).fails_with("name_in_use");
    assert!(!world.has("ran"));
}

#[test]
fn of_racing_starts_exactly_one_gets_the_name() {
    let world = World::new();
    let ran = world.sh("for i in {1..12}; do xbg -n web sleep 300 & done; wait");
    assert_eq!((ran.lines().len(), ran.stderr.lines().count()), (1, 11));
    assert_eq!(world.processes(), ["sleep 300"]);
}

#[test]
fn reuse_takes_the_running_job_if_command_and_folder_are_the_same() {
    let world = World::new();
    let server = "-n web --reuse --wake up 'echo up; sleep 300'";
    let id = world.bg(server);
    assert_eq!(world.bg(server), id);
    world.sh(&format!("xrun --json {server}")).ok().reports(json!({ "id": id, "match": "up" }));
    world.sh("xbg -n web --reuse sleep 301").exits(125).says("another command");
    world
        .sh(&format!("mkdir sub; xbg -C sub {server}"))
        .exits(125)
        .says("another command or folder");
    world.sh("xstop web").ok();
    assert_ne!(world.bg(server), id);
}

#[test]
fn racing_reuses_share_one_job() {
    let world = World::new();
    let ran = world.sh("for i in {1..8}; do xbg -n web --reuse sleep 300 & done; wait");
    assert_eq!(ran.lines(), [ran.lines()[0]; 8]);
    assert_eq!(world.processes(), ["sleep 300"]);
}

#[test]
fn replace_stops_the_holder_first() {
    let world = World::new();
    let old = world.bg("-n web --wake up 'exec 3>lock; flock 3; echo up; sleep 300'");
    world.sh("xrun -n web --replace flock --nonblock lock echo free").ok().prints("free\n");
    assert_has(&world.report(&old), json!({ "state": "stopped" }));
}

#[test]
fn a_replacement_that_is_refused_leaves_the_holder_running() {
    let world = World::new();
    world.bg("-n web sleep 300");
    world.sh("xbg -n web --replace --cwd missing sleep 301").exits(125);
    world.sh("xcheck web").exits(75);
}

#[test]
fn names_and_listings_are_per_project_and_ids_work_anywhere() {
    let world = World::new();
    let id = world.bg("-n web --wake here 'echo here; sleep 300'");
    world.sh("mkdir -p deep/er; cd deep/er; xlog web").ok().prints("here\n");
    let elsewhere = |call: &str| world.sh(&format!("mkdir -p ../other; cd ../other; {call}"));
    elsewhere("xcheck --json web").exits(125).fails_with("unknown_job");
    elsewhere("xcheck -q").ok().prints("");
    elsewhere("xcheck -q --everywhere").ok().prints(format!("{id}\n"));
    elsewhere(&format!("xlog {id}")).ok().prints("here\n");
    elsewhere("xrun -n web true").ok();
}

#[test]
fn the_project_is_the_nearest_repository_else_settings_file_else_folder() {
    let world = World::new();
    for file in ["project/part/.xjob.toml", "marked/.xjob.toml", "project/linked/.git"] {
        world.write(world.root.join(file), "");
    }
    for (folder, project) in [
        ("project/part/sub", "project"),
        ("project/linked/sub", "project/linked"),
        ("marked/sub", "marked"),
        ("plain/sub", "plain/sub"),
    ] {
        let ran = world.sh(&format!("mkdir -p ~/{folder}; cd ~/{folder}; xrun --json true"));
        let project = world.root.join(project);
        ran.ok().reports(json!({ "project": project, "owner": project }));
    }
}

#[test]
fn a_job_can_be_named_afterwards() {
    let world = World::new();
    let (id, _) = (world.bg("-n old sleep 300"), world.bg("-n taken sleep 300"));
    world.sh("xjob set old --name taken").exits(125).says("taken");
    world.sh("xjob set old --name new --json").ok().reports(json!({ "id": id, "name": "new" }));
    assert_eq!(world.report("new")["id"], id);
    world.sh("xcheck old").exits(125);
    world.sh("xbg -n new true").exits(125).says(id);
}

#[test]
fn an_unknown_job_is_an_error_that_offers_a_near_name() {
    let world = World::new();
    world.sh("xcheck last").exits(125).says("no `last` job");
    world.run("-n server true");
    world.sh("xcheck sevrer").exits(125).says("did you mean `server`");
    world.sh("xlog sevrer").exits(2).says("did you mean `server`");
}

#[test]
fn an_id_is_not_reused_after_its_job_is_removed() {
    let world = World::new();
    let number = |id: String| id.trim_start_matches(char::is_alphabetic).parse::<u32>().unwrap();
    let first = number(world.run("true"));
    world.sh("xjob rm last").ok();
    assert!(number(world.run("true")) > first);
}
