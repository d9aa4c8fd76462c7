//! The examples in the README, the guide and the recipes, run as they are written.

use crate::support::{World, needs};
use std::path::Path;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const README: &str = include_str!("../../README.md");
const RECIPES: &str = include_str!("../../docs/recipes.md");

fn between<'t>(text: &'t str, start: &str, end: &str) -> &'t str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

fn recipe(heading: &str) -> &str {
    between(RECIPES.split_once(heading).unwrap().1, "```sh\n", "```")
}

#[test]
fn the_readmes_first_job_runs() {
    let command = between(README, "cargo install --locked --path . && ", "\n");
    World::new().sh(command).ok().shows("hello from job ").hides("$");
}

#[test]
fn the_readmes_tour_works() {
    needs("python3");
    needs("curl");
    let world = World::new();
    world.write("Cargo.toml", "[package]\nname = 'tour'\nedition = '2024'\n[lib]\ndoctest = false");
    world.write("src/lib.rs", "#[test] fn it_works() {}");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let shown = [
        (0, "test it_works ... ok"),
        (0, ""),
        (0, "Cargo.toml"),
        (0, "running"),
        (75, "GET / HTTP"),
        (0, "GET / HTTP"),
        (0, ""),
        (0, ""),
    ];
    let lines: Vec<&str> = between(README, "## A short tour\n\n", "\n\n").lines().collect();
    assert_eq!(lines.len(), shown.len());
    for (line, (status, text)) in lines.into_iter().zip(shown) {
        world.sh(&format!("PATH='{toolchain}':$PATH; {line}")).exits(status).shows(text);
    }
    world.assert_nothing_is_left();
}

#[test]
fn the_guides_commands_print_what_it_shows() {
    needs("python3");
    needs("curl");
    let world = World::new();
    let check = format!("'{REPOSITORY}/tests/guide' '{REPOSITORY}/docs/guide.md'");
    world.spawn(&check).with_patience().finish().ok();
}

#[test]
fn the_ci_step_gives_the_tests_status_and_leaves_no_server() {
    needs("python3");
    needs("curl");
    let world = World::new();
    world.write("serve", "exec python3 -m http.server -b 127.0.0.1 0");
    world.write("run-tests", r#"curl -fsS "$URL/page""#);
    world.sh("chmod +x serve run-tests").ok();
    world.sh(recipe("## A CI step")).exits(22).shows("File not found");
    world.assert_nothing_is_left();
    world.write("page", "it is served");
    world.sh(recipe("## A CI step")).ok().shows("it is served");
    world.assert_nothing_is_left();
}

#[test]
fn the_script_shows_every_check_and_fails_if_one_does() {
    needs("make");
    let world = World::new();
    world.write("Makefile", "lint docs:\n\t@echo $@ passed\ntest:\n\t@test -f mended");
    world.sh(recipe("## A shell script")).exits(1).shows("lint passed").shows("docs passed");
    world.write("mended", "");
    world.sh(recipe("## A shell script")).ok();
}

#[test]
fn the_recipes_leave_other_jobs_alone() {
    needs("make");
    needs("python3");
    let world = World::new();
    world.write("serve", "exec python3 -m http.server -b 127.0.0.1 0");
    world.write("run-tests", "");
    world.write("Makefile", "lint test docs:");
    world.sh("chmod +x serve run-tests").ok();
    let others = ["web", "test"].map(|name| world.bg(&format!("-n {name} sleep 300")));
    for heading in ["## A CI step", "## A shell script"] {
        world.write("recipe", recipe(heading));
        world.sh("sh recipe & first=$!; sh recipe && wait $first").ok();
    }
    others.iter().for_each(|id| assert_eq!(world.report(id)["state"], "running"));
    world.sh("xcheck --running -q | grep -c .").prints("2\n");
}

#[test]
fn the_example_of_masking_is_true() {
    let example = between(include_str!("../../docs/secrets.md"), "    $ ", "\n\n");
    let (command, output) = example.split_once("\n    ").unwrap();
    World::new().sh(command).prints(format!("{output}\n"));
}
