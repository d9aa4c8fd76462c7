//! Only the job's own server, once it answers, is the job being ready.

use crate::support::{World, json, needs};
use std::net::TcpListener;

/// It answers with the status that the file `status` holds.
const SERVER: &str = r#"
import http.server
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(open("status").read()))
server = http.server.HTTPServer(("127.0.0.1", 0), Page)
print(f"up at http://127.0.0.1:{server.server_port}/")
server.serve_forever()
"#;

fn world_answering(status: &str) -> World {
    needs("python3");
    let world = World::new();
    world.write("serve.py", SERVER);
    world.write("status", status);
    world
}

#[test]
fn a_server_that_was_there_before_is_not_the_jobs_own() {
    let world = world_answering("404");
    let backend = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = backend.local_addr().unwrap();
    let id = world
        .bg(&format!("--wake proxy 'echo proxy to http://{address}/; read <go; python3 serve.py'"));
    world.sh(&format!("xcheck {id} --from-start --wake-url --max-wait 1500ms")).exits(75);
    world.go();
    let ready = world.sh(&format!("xcheck {id} --from-start --wake-url --json")).ok().json();
    assert!(!ready["match"].as_str().unwrap().contains(&address.to_string()), "{ready}");
    world
        .sh(&format!("xbg --wake-url --max-wait 1500ms 'echo http://{address}/; sleep 300'"))
        .exits(75);
}

#[test]
fn a_server_is_neither_ready_nor_green_while_it_answers_503() {
    let world = world_answering("503");
    let id =
        world.sh("xbg --expect-quiet --wake-url --max-wait 0 python3 serve.py").exits(75).text();
    world.sh(&format!("xcheck {id} --from-start --wake 'code 503'")).ok();
    world.sh("xcheck --green").exits(75);
    world.sh("echo 401 >next; mv next status; xcheck --green --wait").ok();
    world.sh(&format!("xcheck {id} --url")).ok().shows("http://127.0.0.1:");
    world.sh(&format!("xstop {id}; xcheck {id} --url")).exits(1).prints("");
}

#[test]
fn a_server_is_called_one_at_a_hand_off() {
    let world = world_answering("404");
    let id = world.bg("--wake 'up at' python3 serve.py");
    let ran = world.sh(&format!("xcheck {id} --wait --max-wait 10ms")).exits(75);
    ran.says("as a server at http://127.0.0.1:").says("--expect-quiet").hides("--wait");
}

#[test]
fn a_line_wakes_an_owner_once() {
    let world = World::new();
    let id = world.bg("--wake built 'echo built; sleep 300'");
    world.sh(&format!("xcheck {id} --wake built --max-wait 50ms")).exits(75);
    world
        .sh(&format!("xcheck {id} --wake built --from-start --json"))
        .ok()
        .reports(json!({ "woke": "marker" }));
}

#[test]
fn the_lines_before_the_one_that_woke_xbg_are_still_tested() {
    let world = World::new();
    let id = world.bg("--wake listening 'echo ERROR; echo listening; sleep 300'");
    world.sh(&format!("xcheck {id} --fail-on ERROR")).exits(1);
}

#[test]
fn a_search_for_markers_that_is_cut_short_is_undecided_and_goes_on_later() {
    let world = World::new();
    let id = world.bg("'yes 0123456789012345678901234567890123456789 | head -c 18M; echo FATAL'");
    world.sh(&format!("xcheck {id} --wait --peek")).ok();
    let check = |wait| {
        world
            .spawn(&format!("xcheck {id} --fail-on FATAL --max-wait {wait}"))
            .with_patience()
            .finish()
    };
    check("0").exits(75).says("--max-wait");
    check("never").exits(1);
}
