//! Watching the output for the markers that the job was started with. Each kind matches once.

use std::time::{Duration, Instant};
use xjob_common::log::Stream;
use xjob_common::state::Met;
use xjob_sys::poll::is_due;
use xjob_text::{MarkerKind, MarkerMatch, Markers, Offset};

/// How long a line without an end, such as a prompt, is given to grow before it is tested.
const UNFINISHED_LINE_SILENCE: Duration = Duration::from_millis(20);

/// One stream's own scanner, so that the other stream cannot split its lines.
struct Scanner {
    markers: Option<Markers>,
    fed: Offset,
}

pub struct MarkerWatch {
    scanners: [Scanner; 2],
    /// Emptied once one has matched.
    wake_patterns: Vec<String>,
    log_end: Offset,
    test_unfinished_at: Option<Instant>,
    met: Vec<Met>,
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
        }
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
        match found.kind {
            MarkerKind::Wake => self.disarm_wake(),
            MarkerKind::Fail => {
                let rest = Markers::new(&self.wake_patterns, &[]).ok().flatten();
                self.scanners.iter_mut().for_each(|scanner| scanner.markers = rest.clone());
            }
        }
        self.met.push(Met { offset, ..found.into() });
    }

    pub fn disarm_wake(&mut self) {
        self.wake_patterns.clear();
        for scanner in &mut self.scanners {
            scanner.markers = scanner.markers.take().and_then(Markers::only_failures);
        }
    }

    pub fn is_armed(&self) -> bool {
        self.scanners.iter().any(|scanner| scanner.markers.is_some())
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
}
