//! The parsers of tools' output, and the digest's layout.
#![no_main]

#[path = "../../crates/digest/tests/digest/invariants.rs"]
mod invariants;
#[allow(dead_code)]
#[path = "../../crates/text/tests/text/memory.rs"]
mod memory;

use xjob_digest::Ending;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The input is a log as it stands, so that the samples are seeds.
    let ending = [Ending::Failed, Ending::Passed, Ending::Running, Ending::Cut][input.len() % 4];
    let size = [10 << 10, 700, 300][input.len() % 3];
    let unread_from = if input.len().is_multiple_of(7) { input.len() / 2 } else { 0 };
    invariants::check(&memory::Memory::new(input), unread_from as u64, ending, size);
});
