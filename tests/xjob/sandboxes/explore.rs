//! Explore mode: commands run, and the project's source stays as it is.

use super::{Sandboxed, in_each_place};
use crate::support::{json, needs};

in_each_place!([bubblewrap: Bubblewrap, landlock: Landlock, podman: Podman] [
    the_source_cannot_be_changed_but_caches_can,
]);

fn the_source_cannot_be_changed_but_caches_can(world: Sandboxed) {
    world.write("package.json", r#"{ "devDependencies": { "vite": "*" } }"#);
    world.write("node_modules/vite/index.js", "");
    world.write(".gitignore", "/dist/\r\n");
    world.write("main.js", "source\n");
    let explore = |text: &str| world.sh(&format!("xrun --json --mode explore '{text}'"));
    explore("echo a >node_modules/.vite/deps && echo b >dist/app.js").ok();
    for change in ["echo x >main.js", "rm main.js", "echo x >node_modules/vite/index.js"] {
        let ran = explore(change).exits(1);
        ran.shows("sandbox_denied").shows("explore mode keeps the project");
    }
    explore("touch new").exits(77);
    world.sh("cat main.js dist/app.js").prints("source\nb\n");
    world.sh("xrun --mode explore --mount . rm main.js").exits(77);
}

#[test]
fn a_server_can_be_started_and_loaded_with_no_sandbox_named() {
    needs("python3");
    let world = super::Place::Bubblewrap.world();
    world.write(&world.config, "mode = 'explore'");
    world.write("index.html", "the app\n");
    let ran = world.sh("xbg --json --wake-url python3 -m http.server --bind 127.0.0.1 0").ok();
    let report = ran.reports(json!({ "woke": "url", "sandbox": "bubblewrap" })).json();
    let get = "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read())";
    world.sh(&format!("python3 -c '{get}' {}", report["urls"][0])).shows("the app");
    world.sh("xstop last").ok();
}
