//! A failed job's preview shows why it failed.

use crate::support::{World, needs};

const BURIED: &str = "seq 50000; echo 'error: boom'; seq 50000";

#[test]
fn an_error_in_the_middle_is_shown_by_every_tool() {
    let world = World::new();
    for call in [&format!("xrun -n build \"{BURIED}; exit 1\""), "xcheck build --owner other"] {
        let ran = world.sh(call).exits(1).shows("\n50000\nerror: boom\n1\n");
        assert!(ran.bytes.len() <= 10 << 10);
        assert!(ran.stdout.starts_with("1\n2\n") && ran.stdout.ends_with("\n50000\n"));
    }
    world.sh("xlog --preview 1k").ok().shows("error: boom");
}

#[test]
fn only_a_smart_preview_of_a_failure_is_ranked() {
    let world = World::new();
    world.sh(&format!("xrun \"{BURIED}\"")).ok().hides("boom");
    world.sh(&format!("xrun --excerpt tail \"{BURIED}; exit 1\"")).exits(1).hides("boom");
}

#[test]
fn the_suggested_call_prints_all_that_was_omitted() {
    let world = World::new();
    let ran = world.sh(&format!("xrun \"{BURIED}; exit 1\"")).exits(1);
    let rest = world.sh(ran.stderr.split('`').nth(1).unwrap()).ok().stdout;
    let start = ran.stdout.split_once("[... ").unwrap().0;
    let end = ran.stdout.rsplit_once(" ...]\n").unwrap().1;
    assert!([start, &rest, end].concat() == world.sh(BURIED).stdout);
}

#[test]
fn an_error_is_found_in_a_flood_that_memory_could_not_hold() {
    let world = World::new();
    for flood in ["yes ''", "yes 'error: again'", r"tr \\0 x </dev/zero"] {
        let half = format!("{flood} | head -c 20M");
        world.write("job", format!("{half}; echo; echo 'error: boom'; {half}; exit 1"));
        let call = "ulimit -d 32768; xrun --bg-after never --script job";
        world.spawn(call).with_patience().finish().exits(1).shows("error: boom");
    }
}

#[test]
fn a_real_compiler_shows_its_first_error() {
    needs("cc");
    let world = World::new();
    let later = (0..300).map(|n| format!("int f{n}(void) {{ return later{n}; }}\n"));
    world.write(
        "a.c",
        String::from("int f(void) { return culprit; }\n") + &String::from_iter(later),
    );
    let call = "xrun --excerpt smart --bg-after never 'seq 50000; cc -c a.c; seq 50000; exit 1'";
    world.sh(call).exits(1).shows("a.c:1:22: error: ").shows("return culprit;");
}
