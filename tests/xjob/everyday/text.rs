//! Output that is no plain UTF-8 reads the same in a preview, in a search and to a marker.

use super::hint_kinds;
use crate::support::World;

#[track_caller]
fn assert_reads_as(options: &str, raw: &[u8], line: &str) {
    let world = World::new();
    world.write("said", raw);
    let text = format!("{line}\n");
    world.sh(&format!("xrun {options} cat said")).ok().prints(&text);
    world.sh("xlog last").prints(&text);
    world.sh(&format!("xlog last --grep '^{line}$'")).ok().prints(&text);
    assert_eq!(world.sh("xlog last --raw").bytes, raw);
    world.sh(&format!("xcheck last --from-start --wake '^{line}$'")).ok();
    world.sh(&format!("xbg {options} --wake '^{line}$' cat said")).ok();
}

#[test]
fn cursor_moves_keep_words_and_frames_apart() {
    assert_reads_as("", b"3\x1b[1Ctests\x1b[Cfailed\n", "3 tests failed");
    assert_reads_as("", b"\x1b[2K\x1b[1Gat 1/2\x1b[2K\x1b[1Gall done\n", "all done");
    assert_reads_as("", b"E\x08ER\x08R\xc2\x9b\x0e\n", "ER");
}

#[test]
fn a_byte_order_mark_or_the_option_names_the_encoding() {
    let wide: Vec<u8> = "\u{feff}café\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_reads_as("", &wide, "café");
    assert_reads_as("--encoding latin1", b"caf\xe9\n", "café");
    World::new().sh("xrun --encoding klingon true").exits(125).says("windows-1252");
}

#[test]
fn text_that_a_preview_cannot_show_gets_a_hint() {
    let world = World::new();
    assert_eq!(hint_kinds(&world.sh(r"xrun --json printf 'caf\351 noir\n'")), ["encoding"]);
    assert_eq!(hint_kinds(&world.sh(r"xrun --json printf 'caf\351\n'")), ["encoding"]);
    assert_eq!(
        hint_kinds(&world.sh(r"xrun --json printf 'item,count\rbolts,40\rnuts,75\rwashers,12\r'")),
        ["overwritten"]
    );
    assert!(hint_kinds(&world.sh(r"xrun --json printf 'at 10%%\rat 50%%\rat 100%%\n'")).is_empty());
}
