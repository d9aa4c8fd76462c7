//! `xjob top`, on a pseudo-terminal.

use crate::gate::world_with;
use crate::repository::{add_worktrees, serve_in};
use crate::support::{World, assert_has, eventually, json, needs_to_be_outside_jobs};

const SIZED: &str = "stty rows 24 cols 80";

/// top as a job, so that xlog can read its screen and xsend can type into it.
struct Top<'w>(&'w World, String);

impl<'w> Top<'w> {
    fn open(world: &'w World, command: &str) -> Self {
        let top = Self(world, world.bg(&format!("--tty --owner viewer -e TERM=xterm '{command}'")));
        top.shows("xjob top");
        top
    }

    fn press(&self, keys: &str) -> &Self {
        self.0.sh(&format!("xsend --no-enter {} $'{keys}'", self.1)).ok();
        self
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        let screen = || self.0.sh(&format!("xlog --screen {}", self.1)).stdout;
        eventually(&format!("top shows {text:?}"), || screen().contains(text));
        self
    }

    #[track_caller]
    fn hides(&self, text: &str) -> &Self {
        let screen = || self.0.sh(&format!("xlog --screen {}", self.1)).stdout;
        eventually(&format!("top hides {text:?}"), || !screen().contains(text));
        self
    }

    fn written(&self) -> String {
        self.0.sh(&format!("xlog --raw {}", self.1)).stdout
    }
}

#[test]
fn it_needs_a_terminal_and_has_no_json() {
    let world = World::new();
    world.sh("xjob top").exits(125).says("needs a terminal");
    world.sh("xjob top --json").exits(125).fails_with("usage");
}

#[test]
fn it_follows_jobs_and_leaves_their_output_and_events_unread() {
    let world = World::new();
    let top = Top::open(&world, "env -u XJOB_OWNER xjob top");
    top.shows("No jobs yet");
    let id = world.bg("-n build 'echo $((6 * 7))nd; read <go; no-such-program'");
    top.shows("build").shows("42nd");
    world.go();
    top.shows("exited 127 !").shows("1 open failure").shows("hint: ");
    let report = world.report(&id);
    assert_eq!(report["unread_bytes"], report["total_bytes"]);
    world.sh("xcheck --events --json").shows(&id);
}

#[test]
fn it_scrolls_and_steps_through_matches_far_apart() {
    let world = World::new();
    world.run("'seq -f row%.0f 1200000'");
    let top = Top::open(&world, "xjob top");
    top.press("u")
        .shows("row1200000")
        .press("g")
        .shows("row1\nrow2\n")
        .press("G")
        .shows("row1200000");
    top.press(r"/^row(500|1100000)$\r").shows("row1100001");
    top.press("n").shows("row501\n").press("n").shows("no more matches");
    top.press("N").shows("row1100001");
    top.press(r"/absent\r").shows("no match");
}

#[test]
fn a_stop_is_confirmed_and_does_not_hold_up_the_display() {
    let world = World::new();
    let id = world.bg("--grace never --wake ready 'trap \"\" TERM; echo ready; read <go'");
    let top = Top::open(&world, "xjob top");
    top.press("s").shows("Stop job").press("n").shows("q quit");
    top.press("sy").shows("stopping job").press("?").shows("Select a job");
    assert_has(&world.report(&id), json!({ "state": "running" }));
    world.go();
    top.shows("stopped job");
}

#[test]
fn a_stop_obeys_the_policy() {
    let world = world_with("deny = ['xstop']");
    let id = world.bg("sleep 300");
    Top::open(&world, "xjob top").press("sy").shows("denied");
    assert_has(&world.report(&id), json!({ "state": "running" }));
}

#[test]
fn a_release_hands_off() {
    let world = World::new();
    let waiting = world.spawn("xrun --bg-after never -n slow sleep 300");
    Top::open(&world, "xjob top").shows("slow").press("r").shows("released job");
    waiting.finish().exits(75);
}

#[test]
fn it_attaches_and_comes_back() {
    let world = World::new();
    world.bg("--tty 'echo Name?; read name; echo hello $name; sleep 300'");
    let top = Top::open(&world, "xjob top");
    top.shows("screen").shows("\nName?").press("a");
    eventually("it has attached", || top.written().contains("attaching to job"));
    top.press(r"Ada\r").shows("hello Ada").press(r"\x1c").shows("q quit").shows("hello Ada");
}

#[test]
fn a_url_is_one_argument_of_the_browser() {
    let world = World::new();
    world.write("browser", "echo \"$# $1\" >opened");
    world.bg("'echo \"http://localhost:1/?a=1&b=2\"; sleep 300'");
    let top = Top::open(&world, "BROWSER=\"sh browser\" xjob top");
    top.shows("URL").press("o").shows("opened");
    world.sh("cat opened").prints("1 http://localhost:1/?a=1&b=2\n");
}

#[test]
fn control_characters_are_escaped_and_no_color_is_honoured() {
    let world = World::new();
    world.run("$'echo \\u202eevil; false # \\e]0;title\\a'");
    let top = Top::open(&world, "NO_COLOR=1 xjob top");
    let written = top.shows(r"\x1b]0;title\x07").shows("\n\\u{202e}evil").written();
    assert!(["\x1b]", "\u{202e}", "\x1b[38;"].iter().all(|it| !written.contains(it)), "{written}");
}

#[test]
fn requests_are_shown_whole_and_answered() {
    needs_to_be_outside_jobs();
    for (key, status, rules) in [("y", 0, 0), ("r", 0, 1), ("a", 0, 1), ("n", 77, 0)] {
        let world = world_with("mode = 'ask'");
        let waiting = world.spawn("xrun --ask-wait never touch made");
        let mut terminal = world.terminal(&format!("{SIZED}; xjob top"));
        terminal.await_output("waits");
        terminal.press("p");
        terminal.await_output("made");
        terminal.press(&format!("{key}q"));
        terminal.finish().ok();
        waiting.finish().exits(status);
        assert_eq!(world.sh("xgate rules --json").json_lines().len(), rules);
    }
}

#[test]
fn approving_needs_the_whole_request_seen_and_a_person() {
    let world = World::new();
    world.sh("xrun --mode ask \"$(seq -f 'touch %.0f' 45)\"").exits(76);
    let top = Top::open(&world, "xjob top");
    top.press("p").shows("| touch 1\n").press("y").shows("scroll to the end");
    top.press("  ").shows("| touch 45").press("y").shows("inside a job");
    world.sh("xgate pending").shows("req1");
}

#[test]
fn the_terminal_is_restored_after_a_signal() {
    for (signal, status) in [("TERM", 143), ("HUP", 129), ("INT", 130)] {
        let world = World::new();
        let top = "sh -c 'echo $$ >pid; exec xjob top'";
        let mut terminal = world.terminal(&format!(
            "{SIZED}; trap : INT; old=$(stty -g); {top}; echo status $?; [ $old = $(stty -g) ]"
        ));
        terminal.await_output("quit");
        world.sh(&format!("kill -{signal} $(cat pid)")).ok();
        terminal.finish().ok().shows("\x1b[?1049l\x1b[?25h").shows(format!("status {status}"));
    }
}

#[test]
fn tiny_windows_do_no_harm() {
    let world = World::new();
    world.run("'echo 日本語; no-such-program'");
    world.sh("xrun --mode ask touch made").exits(76);
    for (rows, columns) in [(1, 1), (2, 80), (3, 2), (5, 9), (24, 1)] {
        for keys in ["p", "?", "s", "bl/語\\r"] {
            let top = Top::open(&world, "tty >tty; exec xjob top");
            top.press(keys);
            let drawn = || top.written().matches("\x1b[2J").count();
            let before = drawn();
            world.sh(&format!("stty -F $(cat tty) rows {rows} cols {columns}")).ok();
            eventually("it has drawn the new size", || drawn() > before);
            top.press("\\eq");
            world.sh(&format!("xcheck --wait {}", top.1)).ok();
        }
    }
}

#[test]
fn it_sums_up_a_test_run_and_shows_its_digest() {
    let world = crate::digests::shop(&["tax"]);
    world.run(&format!("{} -v", crate::digests::UNITTEST));
    let top = Top::open(&world, "xjob top");
    top.shows("unittest: 1 failed, 21 passed").shows("f shows the digest");
    top.press("f")
        .shows("[1] AssertionError: 2 != 1")
        .press("f")
        .shows("FAILED (failures=1)")
        .press("q");
}

#[test]
fn it_opens_on_the_repository_and_steps_through_the_other_scopes() {
    let world = World::new();
    add_worktrees(&world);
    for (folder, name) in [("project", "here"), ("fix", "near"), ("old", "left"), ("other", "far")]
    {
        serve_in(&world, folder, name);
    }
    world.sh("rm -r ~/old && git worktree prune").ok();
    let top = Top::open(&world, "xjob top");
    top.shows("3 running").shows("WORKTREE").shows("old (deleted)").shows("near").hides("far");
    top.press("w").shows("1 running").shows("here").hides("near");
    top.press("w").shows("4 running").shows("PROJECT").shows("far");
    top.press("w").shows("3 running").press("q");
    world.sh(&format!("xcheck --wait {}", top.1)).ok();
    Top::open(&world, "xjob top --project").shows("1 running").shows("only ~/project");
}

#[test]
fn any_owners_old_failure_stays_in_view_and_reads_are_folded() {
    let world = World::new();
    world.run("--owner agent -n broken false");
    world.sh("for _ in {1..12}; do xrun touch a; done; xrun -n built touch b").ok();
    world.sh("for _ in {1..11}; do xrun ls; done; xrun -n looked grep absent b").exits(1);
    let top = Top::open(&world, "xjob top");
    top.shows("1 open failure").shows("12 reads folded").shows("broken").shows("built");
    top.hides("looked").press("u").shows("looked").hides("folded").shows("broken");
    top.press("u").hides("looked");
    world.sh("xcheck --owner agent --ack").ok();
    top.hides("broken");
}

#[test]
fn it_shows_what_a_pending_job_waits_for_and_restarts_a_job() {
    let world = World::new();
    let first = world.bg("-n first --queue build sleep 300");
    let second = world.bg("--queue build true");
    let top = Top::open(&world, "xjob top");
    top.shows("1 running  1 pending").shows(&format!("[2nd in queue build, behind {first} (first"));
    top.press("jR").shows("(first) again?").press("y").shows("restarted job").shows("attempt 2");

    world.sh(&format!("xstop first && xcheck --wait {second}")).ok();
    top.shows("0 running").press("R").shows("again?").press("y").shows("runs again as job");
    top.shows("1 running");
}
