//! A job whose supervisor was killed.

use crate::support::{Value, World, assert_has, eventually, json};

#[test]
fn every_waiter_learns_that_the_job_is_lost() {
    let world = World::new();
    let mut xrun = world.spawn("xrun -p stream -n web 'echo so far; sleep 300'");
    xrun.await_output("so far");
    let waiter = world.spawn("xcheck --json web --wait --peek");
    let mut checker = world.spawn("xcheck web --follow --peek");
    let mut reader = world.spawn("xlog -f web");
    checker.await_output("so far");
    reader.await_output("so far");

    world.lose(world.report("web")["id"].as_str().unwrap());
    xrun.finish().exits(125).says("is lost");
    checker.finish().exits(125).says("is lost");
    waiter.finish().exits(125).reports(json!({ "state": "lost", "exit_code": null }));
    reader.finish().ok().prints("so far\n");
    world.sh("xlog web").ok().prints("so far\n");
    world.sh("xcheck --failed").ok().shows("lost");
}

#[test]
fn xstop_ends_what_is_tied_by_session_environment_or_descent() {
    let world = World::new();
    world.write(
        "family",
        "(env -i sleep 301 >/dev/null 2>&1 &)
        (setsid sleep 302 >/dev/null 2>&1 &)
        env -i setsid sleep 303 >/dev/null 2>&1 &
        trap '' TERM; exec sleep 304",
    );
    let id = world.bg("--script family");
    let is_asleep = |process: &&String| process.starts_with("sleep");
    eventually("all are in place", || world.processes().iter().filter(is_asleep).count() == 4);
    world.lose(&id);
    assert_eq!(world.report(&id)["survivors"].as_array().unwrap().len(), 4);

    world.sh("xstop --grace 100ms last").ok().says("others may remain");
    world.assert_nothing_is_left();
    assert_has(&world.report(&id), json!({ "state": "lost", "survivors": [] }));
}

#[test]
fn a_lost_jobs_next_write_fails() {
    let world = World::new();
    world.lose(&world.bg(r#"'trap "" PIPE; read <go; echo more; echo $? >result'"#));
    world.sh("mkfifo result; echo >go; cat result").ok().prints("1\n");
}

#[test]
fn a_process_that_now_has_a_lost_jobs_pid_is_untouched() {
    let world = World::new();
    let id = world.bg("sleep 300");
    world.lose(&id);
    // A session leader, as the supervisor was, and born later, as the heir to a pid is.
    let mut stranger = world.terminal("echo pid $$ up >pid; cat pid; read; echo unharmed");
    stranger.await_output("up");
    let pid: u32 = world.sh("cut -d' ' -f2 pid").text().parse().unwrap();

    let path = world.job_folder(&id).join("state.json");
    let mut state: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let process = &mut state["process"];
    (process["pid"], process["supervisor_pid"]) = (json!(pid), json!(pid));
    process["birth"] = json!(process["birth"].as_u64().unwrap() - 1);
    world.write(path, state.to_string());

    world.sh("xstop --signal TERM last && xstop --force last").ok();
    stranger.press("\n");
    stranger.finish().ok().shows("unharmed");
}

#[test]
fn a_lost_job_gives_up_its_name() {
    let world = World::new();
    world.lose(&world.bg("-n web sleep 300"));
    world.bg("-n web --replace sleep 301");
    assert_eq!(world.processes(), ["sleep 301"]);
}

#[test]
fn survivors_can_be_stopped_after_their_supervisor_is_killed() {
    let world = World::new();
    let id = world.run("'sleep 300 & exit 3'");
    world.lose(&id);
    world.sh("xstop --json last").ok().reports(json!({ "state": "exited", "exit_code": 3 }));
    world.assert_nothing_is_left();
}
