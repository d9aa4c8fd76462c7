//! `xlog --grep`.

use crate::support::{World, assert_has, json};

const TEXT: &str =
    "error: one\nfine\nError: two\nterrors\na.c\nabc\n\nfine\nfine\nfine\nerror error\n";

#[test]
fn the_flags_mean_what_they_mean_to_grep() {
    let world = World::new();
    world.write("text", TEXT);
    world.run("cat text");
    for flags in [
        "error",
        "'^(a|f).+[ce]$'",
        "absent",
        "absent -c",
        "error -i",
        "error -v",
        "a.c -F",
        "error -w",
        "error -c",
        "error -n",
        "error -m 2",
        "'err?or' -o -n",
        "two -A 1",
        "two -B 1",
        "error -C 1 -n",
        "error -ivc",
        "error -m 1 -A 2",
        "one -e two",
    ] {
        let grep = world
            .sh(&format!("grep text -e {flags} {}", if flags.contains("-F") { "" } else { "-E" }));
        world.sh(&format!("xlog last --grep {flags}")).exits(grep.status).prints(grep.stdout);
    }
    world.sh("xlog last -g '('").exits(2).prints("");
}

#[test]
fn a_search_sees_clean_text() {
    let world = World::new();
    world.run(r"printf 'er\e[1mror\e[0m\r\nhidden\rshown\n'");
    world.sh("xlog last -g '^error$'").ok().prints("error\n");
    world.sh("xlog last -g hidden").exits(1).prints("").says_nothing();
}

#[test]
fn with_no_job_it_searches_the_project_or_everywhere() {
    let world = World::new();
    let (a, b) = (world.run("echo hit a"), world.run("--owner other echo hit b"));
    world.run("echo miss");
    let far = world.sh("cd ..; xrun --json echo hit far").json()["id"].as_str().unwrap().to_owned();
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    let found = |call: &str| sorted(world.sh(call).ok().stdout.lines().map(String::from).collect());
    assert_eq!(found("xlog -g hit"), sorted(vec![format!("{a}:hit a"), format!("{b}:hit b")]));
    world.sh(&format!("xlog {b} {a} -g hit -n")).ok().prints(format!("{b}:1:hit b\n{a}:1:hit a\n"));
    assert_eq!(found("xlog -g hit -l --everywhere"), sorted(vec![a, b, far]));
}

#[test]
fn a_search_combines_with_paging_and_keeps_the_logs_line_numbers() {
    let world = World::new();
    world.run("seq 200000");
    world
        .sh("xlog last -g '^1.*000$' -n --lines 150001:152000")
        .prints("151000:151000\n152000:152000\n");
    world.sh("xlog last -g 5 --tail 10 -n").ok().prints("199995:199995\n");
    world.sh("xlog last -g . --offset 4 --limit 4").ok().prints("3\n4\n");
}

#[test]
fn a_search_can_follow_and_stop_at_its_count() {
    let world = World::new();
    world.bg("'echo hit 1; echo miss; read <go; echo hit 2; sleep 300'");
    let mut search = world.spawn("xlog last -f -g hit -m 2 -n");
    search.await_output("hit 1");
    world.go();
    search.finish().ok().prints("1:hit 1\n3:hit 2\n");
}

#[test]
fn json_gives_an_object_for_each_match() {
    let world = World::new();
    world.write("text", TEXT);
    let id = world.run("cat text");
    let matches = world.sh("xlog --json -i -g '^error:'").ok().json_lines();
    let expected = json!([
        { "id": id, "line": 1, "offset": 0, "text": "error: one" },
        { "id": id, "line": 3, "offset": 16, "text": "Error: two" },
    ]);
    assert_has(&json!(matches), expected);
    world.sh("xlog --json -g absent").exits(1).prints("").says_nothing();
}

#[test]
fn matches_are_coloured_only_on_a_terminal_and_never_with_no_color() {
    let world = World::new();
    world.run("echo a hit");
    world.terminal("xlog last -g hit").finish().ok().shows("\x1b[");
    world.terminal("NO_COLOR=1 xlog last -g hit").finish().ok().prints("a hit\r\n");
}

#[test]
fn a_job_that_searches_all_logs_does_not_feed_on_its_own_output() {
    let world = World::new();
    world.run("seq 50000");
    world.sh("xrun -p stream 'echo 1; xlog -g .' | wc -l").ok().prints("50001\n");
    world.sh("xrun -p stream 'echo own; xlog -g own -f --everywhere'").exits(1).prints("own\n");
}
