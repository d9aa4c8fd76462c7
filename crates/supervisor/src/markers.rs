//! Watching the output for markers. Each kind matches once, except in a watcher's output, where
//! the latest match says how its build stands.

use std::time::{Duration, Instant};
use xjob_common::log::Stream;
use xjob_common::state::{Condition, Met};
use xjob_sys::poll::is_due;
use xjob_text::{MarkerKind, MarkerMatch, Markers, Offset};

/// How long a line without an end, such as a prompt, is given to grow before it is tested.
const UNFINISHED_LINE_SILENCE: Duration = Duration::from_millis(20);

/// One stream's own scanner, so that the other stream cannot split its lines.
#[derive(Clone)]
struct Scanner {
    markers: Option<Markers>,
    fed: Offset,
}

#[derive(Clone)]
pub struct MarkerWatch {
    scanners: [Scanner; 2],
    /// Emptied once one has matched.
    wake_patterns: Vec<String>,
    log_end: Offset,
    test_unfinished_at: Option<Instant>,
    /// The first match of each kind, until it is taken.
    met: Vec<Met>,
    /// The kinds that have matched, the latest last.
    matched: Vec<MarkerKind>,
    /// Set once matching goes on for good: every marker, to arm the wakes again after a failure.
    repeated: Option<(Markers, Wakes)>,
    latest: Option<Met>,
}

/// Which matches of a wake marker count once it has matched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wakes {
    Every,
    /// Only the first after a failure, so that a marker that matches often costs nothing.
    Recoveries,
}

impl MarkerWatch {
    pub fn new(markers: Option<Markers>, wake_patterns: Vec<String>) -> Self {
        let scanners =
            [markers.clone(), markers].map(|markers| Scanner { markers, fed: Offset::ZERO });
        Self {
            scanners,
            wake_patterns,
            log_end: Offset::ZERO,
            test_unfinished_at: None,
            met: Vec::new(),
            matched: Vec::new(),
            repeated: None,
            latest: None,
        }
    }

    /// From now on, the markers that are still armed match again and again.
    pub fn repeat(&mut self, wakes: Wakes) {
        let all = || self.scanners[0].markers.clone().map(|markers| (markers, wakes));
        self.repeated = self.repeated.take().or_else(all);
    }

    /// Takes note of a match that is on record already.
    pub fn recall(&mut self, met: &Met) {
        let kind = match met.condition {
            Condition::Marker => MarkerKind::Wake,
            Condition::FailMarker => MarkerKind::Fail,
            Condition::Port | Condition::Url | Condition::Probe => return,
        };
        self.accept(MarkerMatch { kind, line: String::new(), end: met.offset }, met.offset);
        (self.met, self.latest) = (Vec::new(), None);
    }

    pub fn feed(&mut self, stream: Stream, mut bytes: &[u8], log_end: Offset) {
        self.log_end = log_end;
        loop {
            let scanner = &mut self.scanners[usize::from(stream == Stream::Stderr)];
            let Some(markers) = &mut scanner.markers else { return };
            let Some(found) = markers.feed(scanner.fed, bytes) else {
                scanner.fed += bytes.len() as u64;
                break;
            };
            bytes = bytes.get((found.end - scanner.fed) as usize..).unwrap_or_default();
            scanner.fed = found.end;
            self.accept(found, Offset(log_end.0 - bytes.len() as u64));
        }
        let has_untested =
            self.scanners.iter().flat_map(|scanner| &scanner.markers).any(Markers::has_untested);
        self.test_unfinished_at = has_untested.then(|| Instant::now() + UNFINISHED_LINE_SILENCE);
    }

    fn accept(&mut self, found: MarkerMatch, offset: Offset) {
        let (kind, met) = (found.kind, Met { offset, ..found.into() });
        let set = |scanners: &mut [Scanner; 2], markers: Option<&Markers>| {
            scanners.iter_mut().for_each(|scanner| scanner.markers = markers.cloned());
        };
        match (kind, &self.repeated) {
            (_, Some((_, Wakes::Every))) => {}
            (MarkerKind::Wake, _) => self.disarm_wake(),
            (MarkerKind::Fail, Some((all, Wakes::Recoveries))) => {
                if self.matched.last() == Some(&MarkerKind::Wake) {
                    set(&mut self.scanners, Some(all));
                }
            }
            (MarkerKind::Fail, None) => {
                let rest = Markers::new(&self.wake_patterns, &[]).ok().flatten();
                set(&mut self.scanners, rest.as_ref());
            }
        }
        if !self.matched.contains(&kind) {
            self.met.push(met.clone());
        }
        self.matched.retain(|&other| other != kind);
        self.matched.push(kind);
        self.latest = self.repeated.is_some().then_some(met);
    }

    fn disarm_wake(&mut self) {
        self.wake_patterns.clear();
        for scanner in &mut self.scanners {
            scanner.markers = scanner.markers.take().and_then(Markers::only_failures);
        }
    }

    /// Whether some kind of marker has yet to match for the first time.
    pub fn is_armed(&self) -> bool {
        let mut kinds = self.scanners.iter().flat_map(|it| &it.markers).flat_map(Markers::kinds);
        kinds.any(|kind| !self.matched.contains(&kind))
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.test_unfinished_at
    }

    pub fn keep_time(&mut self) {
        if is_due(self.test_unfinished_at) {
            self.test_unfinished();
        }
    }

    pub fn test_unfinished(&mut self) {
        self.test_unfinished_at = None;
        for position in 0..self.scanners.len() {
            if let Some(found) =
                self.scanners[position].markers.as_mut().and_then(Markers::test_unfinished)
            {
                self.accept(found, self.log_end);
            }
        }
    }

    pub fn take_met(&mut self) -> Vec<Met> {
        std::mem::take(&mut self.met)
    }

    /// The latest match since the last call, where markers repeat.
    pub fn take_latest(&mut self) -> Option<Met> {
        self.latest.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn latest_after_each(wakes: Wakes, lines: &[&str]) -> Vec<String> {
        let (wake, fail) = (vec!["good".to_owned()], ["bad".to_owned()]);
        let mut watch = MarkerWatch::new(Markers::new(&wake, &fail).ok().flatten(), wake);
        watch.repeat(wakes);
        let mut end = Offset::ZERO;
        let latest = lines.iter().map(|line| {
            end += line.len() as u64 + 1;
            watch.feed(Stream::Stdout, format!("{line}\n").as_bytes(), end);
            watch.take_latest().map_or("-".into(), |met| met.line)
        });
        let latest = latest.collect();
        assert!(watch.take_met().len() == 2 && !watch.is_armed());
        latest
    }

    #[test]
    fn a_repeated_marker_tells_each_failure_and_each_recovery() {
        let lines = ["good 1", "good 2", "bad 3", "bad 4", "good 5", "good 6", "bad 7"];
        assert_eq!(latest_after_each(Wakes::Every, &lines), lines);
        let changes = ["good 1", "-", "bad 3", "bad 4", "good 5", "-", "bad 7"];
        assert_eq!(latest_after_each(Wakes::Recoveries, &lines), changes);
    }
}
