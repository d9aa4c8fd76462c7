//! Times commands in turns, so that a busy moment slows them all, and prints their medians.

use crate::Result;
use crate::bench::Bench;
use std::time::Duration;

struct Entrant<'a> {
    label: String,
    /// Runs once, checks the outcome, and returns the time that counts.
    lap: Box<dyn FnMut() -> Result<Duration> + 'a>,
    times: Vec<Duration>,
}

/// The first entrant is xjob, and the others are its peers.
pub struct Race<'a> {
    rounds: u32,
    entrants: Vec<Entrant<'a>>,
    target: Option<f64>,
    most_added_ms: Option<f64>,
    most_ms: Option<(f64, Option<f64>)>,
}

impl<'a> Race<'a> {
    pub fn new(bench: &Bench, usual_rounds: u32) -> Self {
        Self {
            rounds: bench.rounds.unwrap_or(usual_rounds),
            entrants: Vec::new(),
            target: None,
            most_added_ms: None,
            most_ms: None,
        }
    }

    pub fn enter(
        mut self,
        label: impl Into<String>,
        lap: impl FnMut() -> Result<Duration> + 'a,
    ) -> Self {
        self.entrants.push(Entrant { label: label.into(), lap: Box::new(lap), times: Vec::new() });
        self
    }

    /// The most that xjob should take, as a multiple of the first peer's time.
    pub fn target(self, target: Option<f64>) -> Self {
        Self { target, ..self }
    }

    /// The most that xjob should take beyond each peer's time.
    pub fn most_added_ms(self, most: f64) -> Self {
        Self { most_added_ms: Some(most), ..self }
    }

    /// The most that xjob's median, and its 95th percentile, should be.
    pub fn most_ms(self, median: f64, p95: Option<f64>) -> Self {
        Self { most_ms: Some((median, p95)), ..self }
    }

    pub fn run(mut self) -> Result {
        // One untimed lap each fills the caches.
        for entrant in &mut self.entrants {
            (entrant.lap)()?;
        }
        let count = self.entrants.len();
        for round in 0..self.rounds as usize {
            // Each goes first equally often.
            for turn in 0..count {
                let entrant = &mut self.entrants[(round + turn) % count];
                entrant.times.push((entrant.lap)()?);
            }
        }
        self.entrants.iter_mut().for_each(|entrant| entrant.times.sort_unstable());
        self.print();
        Ok(())
    }

    fn print(&self) {
        let [own, peers @ ..] = self.entrants.as_slice() else { return };
        let judged = self.most_ms.map(|(median, p95)| {
            let is_met =
                own.percentile_ms(50) < median && p95.is_none_or(|p95| own.percentile_ms(95) < p95);
            verdict(
                is_met,
                &format!(
                    "{median} ms{}",
                    p95.map(|p95| format!(", p95 {p95}")).unwrap_or_default()
                ),
            )
        });
        println!("{own}  {} runs{}", self.rounds, judged.unwrap_or_default());
        let mut target = self.target;
        for peer in peers {
            if let Some(most) = self.most_added_ms {
                let added = own.percentile_ms(50) - peer.percentile_ms(50);
                let judged = verdict(added <= most, &format!("{most} ms"));
                println!("{peer}  xjob adds {added:.2} ms{judged}");
                continue;
            }
            let ratio = own.percentile_ms(50) / peer.percentile_ms(50);
            let judged = target.take().map(|most| verdict(ratio <= most, &format!("{most}x")));
            println!("{peer}  xjob takes {ratio:.2}x{}", judged.unwrap_or_default());
        }
    }
}

pub fn verdict(is_met: bool, target: &str) -> String {
    format!(", target {target}: {}", if is_met { "met" } else { "MISSED" })
}

impl Entrant<'_> {
    fn percentile_ms(&self, percent: usize) -> f64 {
        self.times[self.times.len() * percent / 100].as_secs_f64() * 1000.0
    }
}

/// The median, then the range of the middle half, which shows how noisy the machine was.
impl std::fmt::Display for Entrant<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [low, median, high, p95] = [25, 50, 75, 95].map(|percent| self.percentile_ms(percent));
        let decimals = if median < 100.0 { 2 } else { 0 };
        let spread = format!("({low:.decimals$} to {high:.decimals$}, p95 {p95:.decimals$})");
        write!(f, "  {:44} {median:7.decimals$} ms {spread:26}", self.label)
    }
}
