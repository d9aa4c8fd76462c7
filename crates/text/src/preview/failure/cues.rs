//! Finds, at the speed of memory, the places in raw output where an error may be.

use aho_corasick::packed::Searcher;
use std::collections::HashMap;

/// The vector search tells eight patterns of four bytes apart at a glance. With more or longer
/// ones it must check near misses, and a log can hold any number of those.
type Group = [&'static [u8; 4]; 8];

/// Fragments of what `signs` looks for. Many begin inside a word, so that `error_handler` and
/// `0 errors` cost nothing. The commonest reports have several, in case one is muted.
const ALWAYS: [Group; 2] = [
    [b"\nerr", b": er", b"ror:", b"ror[", b"ror\x1b", b"ERRO", b"FAIL", b"anic"],
    [b"or: ", b"ERR!", b"FATA", b"atal", b"xcep", b"iled", b"n fa", b"*** "],
];

/// Rarer or weaker signs, left out of a huge log since each group takes a pass over it.
const IF_AFFORDABLE: [Group; 3] = [
    // The last two are ✗ and ×.
    [b"ceba", b"\nE  ", b"ilur", b"t ok", b"d re", b"sser", b"\xe2\x9c\x97 ", b" \xc3\x97 "],
    [b"nnot", b"such", b"enie", b"fuse", b"t fo", b"bort", b"d ou", b"le t"],
    // The last three are ✖, ✕ and ●.
    [
        b"rror",
        b"ille",
        b"ld n",
        b"vali",
        b"xpec",
        b"\xe2\x9c\x96 ",
        b"\xe2\x9c\x95 ",
        b"\xe2\x97\x8f ",
    ],
];
const AFFORDABLE_BYTES: u64 = 128 << 20;

/// The cues that are sought in one pass.
pub struct Cues {
    group: Group,
    /// A bit for each cue.
    muted: u8,
    heard: [u32; 8],
    searchers: HashMap<u8, Option<Searcher>>,
}

impl Cues {
    /// The passes to make over this many bytes.
    pub fn passes(bytes: u64) -> Vec<Self> {
        let groups =
            ALWAYS.iter().chain(IF_AFFORDABLE.iter().filter(|_| bytes <= AFFORDABLE_BYTES));
        let pass = |&group| Self { group, muted: 0, heard: [0; 8], searchers: HashMap::new() };
        groups.map(pass).collect()
    }

    /// The position of the last byte of the first cue.
    pub fn find(&mut self, raw: &[u8]) -> Option<usize> {
        let (group, muted) = (self.group, self.muted);
        let live = || (0..group.len()).filter(move |cue| muted & (1 << cue) == 0);
        let cue_at = |at: usize| live().find(|&cue| raw[at..].starts_with(group[cue]));
        let build = || Searcher::new(live().map(|cue| group[cue]));
        let at = match self.searchers.entry(muted).or_insert_with(build) {
            Some(searcher) => searcher.find(raw)?.start(),
            None if muted == u8::MAX => return None,
            // The processor lacks the vector instructions.
            None => (0..raw.len()).find(|&at| cue_at(at).is_some())?,
        };
        let cue = cue_at(at)?;
        self.heard[cue] += 1;
        Some(at + group[cue].len() - 1)
    }

    /// Stops looking for the cue that has been found most often.
    pub fn mute_loudest(&mut self) {
        if let Some(cue) = (0..self.heard.len()).max_by_key(|&cue| self.heard[cue]) {
            self.muted |= 1 << cue;
            self.heard[cue] = 0;
        }
    }

    pub fn unmute(&mut self) {
        (self.muted, self.heard) = Default::default();
    }
}
