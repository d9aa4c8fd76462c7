//! A tool's run as its parser builds it up, line by line.

use crate::counts::Counts;
use crate::diagnostic::{Diagnostic, Severity};
use crate::run::Run;
use crate::tools::{Role, Tool};
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;

/// More than this are counted and not kept, which bounds the memory that a digest takes.
const MOST_DIAGNOSTICS: usize = 5_000;

/// A failing test that a line names, whose details may stand elsewhere.
pub struct Mention {
    pub diagnostic: Diagnostic,
    /// The name under which the details stand.
    pub title: String,
    /// It is in the tool's closing list, and not in its progress.
    pub is_final: bool,
}

pub struct Draft {
    pub run: Run,
    pub is_recognised: bool,
    /// The output lists tests and runs none.
    pub is_listing: bool,
    /// The tool says when each test begins.
    pub is_verbose: bool,
    /// The heading that the next lines stand under, such as a test file's name.
    pub context: String,
    /// Its lines only look like diagnostics, as a server's log lines may.
    pub is_guess: bool,
    /// Details that belong to a failure only if a mention says so.
    pub tentative: Vec<Diagnostic>,
    mentions: Vec<Mention>,
    /// Hashes of what was reported once.
    reported: HashSet<u64>,
    /// How many runs have begun and not ended. Beyond the first, a test printed them.
    depth: u32,
    has_opened: bool,
    last_summary: Option<Counts>,
}

impl Draft {
    pub fn new(tool: &Tool) -> Self {
        let run = Run {
            tool: tool.name.to_owned(),
            role: tool.role,
            separator: tool.separator,
            diagnostics: Vec::new(),
            counts: None,
            passed_tests: Vec::new(),
            suites: Vec::new(),
            has_tests: false,
            is_unfinished: false,
            counts_packages: false,
            time: None,
            implied: 0,
            maybe_implied: 0,
            unlisted: 0,
        };
        Self {
            run,
            is_recognised: false,
            is_listing: false,
            is_verbose: false,
            is_guess: false,
            context: String::new(),
            tentative: Vec::new(),
            mentions: Vec::new(),
            reported: HashSet::new(),
            depth: 0,
            has_opened: false,
            last_summary: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Whether further failures are only counted.
    pub fn is_full(&self) -> bool {
        self.run.diagnostics.len() >= MOST_DIAGNOSTICS
    }

    pub fn is_nested(&self) -> bool {
        self.depth > 1
    }

    pub fn open(&mut self) {
        if self.depth == 0 {
            self.settle_summary();
        }
        (self.is_recognised, self.has_opened, self.depth) = (true, true, self.depth + 1);
        self.run.has_tests = true;
    }

    /// Ends a run that crashed before its summary.
    pub fn abandon(&mut self) {
        self.run.is_unfinished |= std::mem::take(&mut self.depth) > 0;
    }

    /// Takes a summary, which ends a run.
    pub fn close(&mut self, counts: Counts, time: &str) {
        self.is_recognised = true;
        self.depth = self.depth.saturating_sub(1);
        if self.is_open() {
            return;
        }
        // Of two summaries after one beginning, a test printed the first.
        if !self.has_opened {
            self.settle_summary();
        }
        let is_only = self.run.counts.is_none() && !time.is_empty();
        self.run.time = is_only.then(|| time.to_owned());
        self.run.has_tests |= self.run.role == Role::Tests;
        self.last_summary = Some(counts);
    }

    /// Adds to a summary that takes several lines.
    pub fn count(&mut self, counts: Counts) {
        self.is_recognised = true;
        *self.last_summary.get_or_insert_default() += counts;
    }

    /// The sum of the summaries so far.
    pub fn counted(&self) -> Counts {
        let mut sum = self.run.counts.unwrap_or_default();
        sum += self.last_summary.unwrap_or_default();
        sum
    }

    fn settle_summary(&mut self) {
        if let Some(counts) = self.last_summary.take() {
            *self.run.counts.get_or_insert_default() += counts;
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.is_nested() {
            return;
        }
        self.is_recognised = true;
        self.run.has_tests |= diagnostic.test.is_some();
        if !self.is_full() {
            self.run.diagnostics.push(diagnostic);
        } else if diagnostic.severity == Severity::Error {
            self.run.unlisted += 1;
        }
    }

    /// Reports what a tool may print more than once.
    pub fn report_once(&mut self, new: Diagnostic) {
        let hash = self.reported.hasher().hash_one((&new.place, &new.test, new.headline()));
        if self.reported.insert(hash) {
            self.report(new);
        }
    }

    pub fn hold(&mut self, diagnostic: Diagnostic) {
        if !self.is_nested() && self.tentative.len() < MOST_DIAGNOSTICS {
            self.tentative.push(diagnostic);
        }
    }

    pub fn mention(&mut self, mention: Mention) {
        if !self.is_nested() && self.mentions.len() < 2 * MOST_DIAGNOSTICS {
            self.is_recognised = true;
            self.mentions.push(mention);
        }
    }

    pub fn finish(mut self) -> Run {
        self.abandon();
        self.settle_summary();
        self.join_mentions();
        self.run.diagnostics.sort_by_key(|it| *it.log_lines.start());
        self.run
    }

    /// Gives each mention its details, or makes it a diagnostic of its own.
    fn join_mentions(&mut self) {
        let mentions = std::mem::take(&mut self.mentions);
        let finals = mentions.iter().filter(|it| it.is_final);
        let finals: HashSet<_> = finals.map(|it| it.diagnostic.test.clone()).collect();
        let (mut reported, mut held) =
            (Titles::of(&self.run.diagnostics), Titles::of(&self.tentative));
        let mut unnamed = Vec::new();
        for Mention { diagnostic: mentioned, title, is_final } in mentions {
            if !is_final && finals.contains(&mentioned.test) {
                continue;
            }
            if let Some(index) = reported.take(&title) {
                let detailed = &mut self.run.diagnostics[index];
                detailed.test = mentioned.test;
                detailed.place = detailed.place.take().or(mentioned.place);
                if detailed.message.is_empty() {
                    detailed.message = mentioned.message;
                }
            } else if let Some(index) = held.take(&title) {
                self.report(Diagnostic { test: mentioned.test, ..self.tentative[index].clone() });
            } else {
                unnamed.push(mentioned);
            }
        }
        for mentioned in unnamed {
            // Details without a name stand in the order of the list.
            let untitled = held.take("").map(|index| self.tentative[index].clone());
            self.report(match untitled {
                Some(details) => Diagnostic { test: mentioned.test, ..details },
                None => mentioned,
            });
        }
    }
}

/// Where the diagnostics of each name stand in a list.
struct Titles(HashMap<String, VecDeque<usize>>);

impl Titles {
    fn of(diagnostics: &[Diagnostic]) -> Self {
        let mut titles: HashMap<_, VecDeque<_>> = HashMap::new();
        for (index, diagnostic) in diagnostics.iter().enumerate() {
            titles.entry(diagnostic.test.clone().unwrap_or_default()).or_default().push_back(index);
        }
        Self(titles)
    }

    fn take(&mut self, title: &str) -> Option<usize> {
        self.0.get_mut(title)?.pop_front()
    }
}
