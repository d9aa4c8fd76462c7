//! Local URLs in output.

use crate::support::config;
use proptest::prelude::*;
use std::net::SocketAddr;
use xjob_text::{LocalUrl, UrlScanner};

fn taken(scanner: &mut UrlScanner) -> Vec<String> {
    scanner.take().iter().map(LocalUrl::to_string).collect()
}

fn found_in_pieces(raw: &[u8], piece: usize) -> Vec<String> {
    let mut scanner = UrlScanner::default();
    raw.chunks(piece).for_each(|piece| scanner.feed(piece));
    scanner.flush();
    taken(&mut scanner)
}

/// The URLs in a text, which must be the same however it is split.
fn found(text: &str) -> Vec<String> {
    let whole = found_in_pieces(text.as_bytes(), usize::MAX);
    for piece in (1..40).chain([2500, 3001]) {
        assert_eq!(found_in_pieces(text.as_bytes(), piece), whole, "{text:?} by {piece}");
    }
    whole
}

#[test]
fn a_url_is_taken_from_what_surrounds_it() {
    for (text, url) in [
        (
            "  ➜  Local: \x1b[36mhttp://localhost:\x1b[1m5174\x1b[22m/\x1b[39m\n",
            "http://localhost:5174/",
        ),
        ("\x1b[1mhttps\x1b[m\x1b[K://\x1b(Blocalhost:1\r\n", "https://localhost:1"),
        ("\x1b]8;;http://localhost:2/a\x1b\\here\x1b]8;;\x1b\\", "http://localhost:2/a"),
        ("port 8000 (http://0.0.0.0:8000/) ...", "http://127.0.0.1:8000/"),
        ("(http://[::]:8000/)", "http://[::1]:8000/"),
        ("[http://[::1]:3](elsewhere)", "http://[::1]:3"),
        ("See http://App.Localhost:4/a_(b)?t=1.", "http://app.localhost:4/a_(b)?t=1"),
        (r#"{"url":"http://127.1.2.3:5","by":"a@b"}"#, "http://127.1.2.3:5"),
        ("at http://localhost... ", "http://localhost"),
        ("http://localhost:6,then", "http://localhost:6"),
        ("│http://localhost:7/\u{9b}x│", "http://localhost:7/"),
    ] {
        assert_eq!(found(text), [url], "{text:?}");
    }
}

#[test]
fn only_loopback_web_addresses_count() {
    for rest in [
        "localhost.example.com",
        "localhost@example.com",
        "localhost:80@example.com",
        "localhost,@example.com",
        "localhost\x1b[0m.example.com",
        "127.0.0.1.example.com",
        "notlocalhost",
        "192.168.1.2:3000",
        "[fe80::1]:80",
        "localhost:0",
        "localhost:65536",
        "localhost:${PORT}",
    ] {
        assert_eq!(found(&format!("http://{rest}/\n")), [""; 0], "{rest}");
    }
    assert_eq!(found("redis://localhost:6379\n"), [""; 0]);
}

#[test]
fn each_origin_is_given_once_and_sixteen_at_most() {
    let text = "http://localhost/a http://localhost:80/b https://localhost/c http://localhost/d ";
    assert_eq!(found(text), ["http://localhost/a", "https://localhost/c"]);
    let many: String = (1..99).map(|port| format!("http://localhost:{port}\n")).collect();
    assert_eq!(found(&many).len(), 16);
}

#[test]
fn a_url_is_found_in_a_long_line_and_an_endless_one_keeps_its_origin() {
    let long = "x".repeat(4990);
    assert_eq!(found(&format!("{long}\"http://localhost:1/a\"{long}")), ["http://localhost:1/a"]);
    assert_eq!(found(&format!("http://localhost:1/{long}\n")), ["http://localhost:1/"]);
}

#[test]
fn a_space_or_a_url_inside_a_sequence_is_read_alike_however_it_is_split() {
    assert_eq!(found("http://[::1]/\x1b http://"), ["http://[::1]/"]);
    assert_eq!(found("http://localhost:1\x1b[2 q\n"), ["http://localhost:1"]);
    assert_eq!(found("http\x1b[2 q://localhost:1\n"), [""; 0]);
    assert_eq!(
        found("http://localhost:1\x1b]0;\"http://localhost:2\"\x07"),
        ["http://localhost:1", "http://localhost:2"]
    );
}

#[test]
fn a_flushed_line_may_go_on() {
    let mut scanner = UrlScanner::default();
    scanner.feed(b"http://localhost:");
    assert!(!scanner.has_unfinished());
    scanner.feed(b"51");
    assert!(scanner.has_unfinished() && scanner.take().is_empty());
    scanner.flush();
    assert!(!scanner.has_unfinished());
    scanner.feed(b"74/\n");
    assert_eq!(taken(&mut scanner), ["http://localhost:51", "http://localhost:5174/"]);
}

#[test]
fn the_host_changes_only_to_reach_the_server() {
    for (url, bound, reaching) in [
        ("http://127.0.0.1:9/a", "[::1]:9", "http://[::1]:9/a"),
        ("http://[::1]:9", "0.0.0.0:9", "http://127.0.0.1:9"),
        ("http://localhost:9", "127.0.0.2:9", "http://127.0.0.2:9"),
        ("http://127.0.0.1:9", "[::]:9", "http://[::1]:9"),
        ("http://localhost:9", "0.0.0.0:9", "http://localhost:9"),
        ("http://a.localhost:9", "[::1]:9", "http://a.localhost:9"),
        ("http://127.0.0.1:9", "[::1]:8", "http://127.0.0.1:9"),
        ("http://127.0.0.1:9", "192.0.2.1:9", "http://127.0.0.1:9"),
    ] {
        let url: LocalUrl = url.parse().unwrap();
        assert_eq!(url.reaching(&[bound.parse::<SocketAddr>().unwrap()]).to_string(), reaching);
    }
}

fn text_with_urls() -> impl Strategy<Value = String> {
    const URL_PARTS: &str =
        r"http://localhost|http://|https?|://|localhost|127.0.0.1|\[::1\]|:|:8|/|@";
    const SEQUENCE_PARTS: &str = r"\x1b|\x1b\[|\x1b\[1m|\x1b\]|\x1b\(|[mKB\x07]";
    let part = format!(r#"({URL_PARTS}|{SEQUENCE_PARTS}|[ \r\n]|[."]|.){{0,30}}"#);
    prop::string::string_regex(&part).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, ..config() })]

    #[test]
    fn the_same_local_urls_are_found_however_output_is_split(
        text in text_with_urls(),
        piece in 1..20usize,
    ) {
        let urls = found_in_pieces(text.as_bytes(), usize::MAX);
        prop_assert_eq!(&found_in_pieces(text.as_bytes(), piece), &urls);
        for text in urls {
            let url: LocalUrl = text.parse().unwrap();
            prop_assert!(url.addresses().iter().all(|address| address.ip().is_loopback()));
            prop_assert_eq!(url.to_string(), text);
        }
    }
}
