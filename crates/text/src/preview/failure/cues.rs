//! Finds, at the speed of memory, the places in raw output where an error may be.

use aho_corasick::packed::Searcher;
use std::collections::HashMap;

/// Fragments of what `signs` looks for. The search is fast while their first four bytes are rare,
/// so many begin inside a word: `error_handler` and `0 errors` then cost nothing. The commonest
/// reports have several, so that one is left when another is muted.
const CUES: [&str; 24] = [
    "\nerr", ": er", "ror: ", "ror[", "ror\x1b", "ror T", "ERRO", "ERR!", "FAIL", "FATA", "atal",
    "anic", "xcep", "ceback", "\nE  ", "t ok", "d ref", "n fault", "*** ", "iled", "\nErr", "ilur",
    "✗ ", "✖ ",
];

/// Each set of muted cues needs a searcher of its own.
const MOST_SEARCHERS: usize = 256;

#[derive(Default)]
pub struct Cues {
    /// A bit for each cue.
    muted: u32,
    heard: [u32; CUES.len()],
    searchers: HashMap<u32, Option<Searcher>>,
}

impl Cues {
    /// The position of the last byte of the first cue.
    pub fn find(&mut self, raw: &[u8]) -> Option<usize> {
        let muted = self.muted;
        let live = || (0..CUES.len()).filter(move |cue| muted & (1 << cue) == 0);
        if self.searchers.len() >= MOST_SEARCHERS && !self.searchers.contains_key(&muted) {
            return None;
        }
        let build = || Searcher::new(live().map(|cue| CUES[cue]));
        let cue_at = |at: usize| live().find(|&cue| raw[at..].starts_with(CUES[cue].as_bytes()));
        let (at, cue) = match self.searchers.entry(muted).or_insert_with(build) {
            Some(searcher) => {
                let found = searcher.find(raw)?;
                (found.start(), live().nth(found.pattern().as_usize())?)
            }
            // The processor lacks the vector instructions.
            None => (0..raw.len()).find_map(|at| Some((at, cue_at(at)?)))?,
        };
        self.heard[cue] += 1;
        Some(at + CUES[cue].len() - 1)
    }

    /// Stops looking for the cue that has been found most often.
    pub fn mute_loudest(&mut self) {
        if let Some(cue) = (0..CUES.len()).max_by_key(|&cue| self.heard[cue]) {
            self.muted |= 1 << cue;
            self.heard[cue] = 0;
        }
    }

    pub fn unmute(&mut self) {
        (self.muted, self.heard) = Default::default();
    }
}
