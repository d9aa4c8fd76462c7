//! Whether a silent job is quiet, waits for input, or is stuck.

mod reason;
mod survey;

use std::time::{Duration, Instant};
use survey::Survey;
use xjob_common::control::Silences;
use xjob_common::state::Activity;
use xjob_common::units::Delay;
use xjob_sys::Pid;
use xjob_sys::activity::Input;
use xjob_sys::poll::{earliest, is_due};

/// Most jobs end sooner than this, and most pauses do, so they are never looked at.
const FIRST_LOOK: Duration = Duration::from_millis(500);
/// A wait for input counts once it is seen twice. These two leave room within two seconds.
const INPUT_PERIOD: Duration = Duration::from_millis(1250);
const SECOND_LOOK: Duration = Duration::from_millis(250);
const SHORTEST_PERIOD: Duration = Duration::from_millis(50);
/// Keeps a quiet job's reason true when nothing else calls for a look.
const REASON_PERIOD: Duration = Duration::from_secs(75);
/// A reason that differs at every look is replaced only this often.
const REASON_LIFE: Duration = Duration::from_secs(30);
/// A job is busy if it uses more than one part in this many of a core.
const BUSY_SHARE: u32 = 10;

pub struct ActivityWatch {
    quiet_after: Delay,
    stuck_after: Delay,
    started: Instant,
    survey: Survey,
    silence: Silence,
}

struct Silence {
    since: Instant,
    last_look: Option<Look>,
    activity: Activity,
    /// With the time at which it was found.
    reason: Option<(String, Instant)>,
    told: Vec<Activity>,
}

struct Look {
    at: Instant,
    /// The last look at which the processes had done something.
    progress_at: Instant,
    awaits_input: bool,
    /// It awaits input, and has done next to nothing since the look before.
    only_awaits_input: bool,
    needs_second_look: bool,
    reason: Option<String>,
}

impl Silence {
    fn begin() -> Self {
        let since = Instant::now();
        Self { since, last_look: None, activity: Activity::Active, reason: None, told: Vec::new() }
    }
}

impl ActivityWatch {
    pub fn new(Silences { quiet_after, stuck_after }: Silences, input: Option<Input>) -> Self {
        let silence = Silence::begin();
        let survey = Survey::new(Pid::current(), input);
        Self { quiet_after, stuck_after, started: silence.since, survey, silence }
    }

    /// Output came or input was sent: a new silence begins.
    pub fn restart(&mut self) {
        self.silence = Silence::begin();
    }

    pub fn current(&self) -> (Activity, Option<&str>) {
        (self.silence.activity, self.silence.reason.as_ref().map(|(text, _)| text.as_str()))
    }

    pub fn deadline(&self) -> Option<Instant> {
        let Silence { since, last_look, activity, .. } = &self.silence;
        let from = last_look.as_ref().map_or(*since, |look| look.at);
        let for_input = self.survey.has_input().then_some(match last_look {
            None => FIRST_LOOK,
            Some(look) if look.needs_second_look => SECOND_LOOK,
            Some(_) => INPUT_PERIOD,
        });
        let for_stuck = self.stuck_after.duration().map(|after| SHORTEST_PERIOD.max(after / 4));
        let for_reason = (*activity == Activity::Quiet).then_some(REASON_PERIOD);
        let period = [for_input, for_stuck.or(for_reason)].into_iter().flatten().min();
        let quiet_at = self.quiet_after.after(*since).filter(|_| *activity == Activity::Active);
        let due = earliest([period.and_then(|period| from.checked_add(period)), quiet_at])?;
        Some(due.max(self.started + FIRST_LOOK))
    }

    /// Looks at the processes outside `ignored_groups` if that is due. Returns what is to be
    /// told, which is each activity at most once in a silence.
    pub fn keep_time(&mut self, ignored_groups: &[Pid]) -> Option<Activity> {
        if !is_due(self.deadline()) {
            return None;
        }
        let last = self.silence.last_look.take();
        let mut look = self.look(last.as_ref(), ignored_groups);
        let activity = if self.is_input(last.as_ref(), &look) {
            Activity::Input
        } else if self.is_stuck(&mut look, ignored_groups) {
            Activity::Stuck
        } else if is_due(self.quiet_after.after(self.silence.since)) {
            Activity::Quiet
        } else {
            Activity::Active
        };
        self.explain(activity, last, &mut look);
        self.silence.activity = activity;
        self.silence.last_look = Some(look);
        let is_news = activity != Activity::Active && !self.silence.told.contains(&activity);
        self.silence.told.extend(is_news.then_some(activity));
        is_news.then_some(activity)
    }

    fn look(&mut self, last: Option<&Look>, ignored_groups: &[Pid]) -> Look {
        let change = self.survey.update(ignored_groups);
        let at = Instant::now();
        let awaits_input = self.survey.awaits_input();
        let is_calm = last.is_some_and(|last| change.cpu <= (at - last.at) / BUSY_SHARE);
        let still = last.filter(|_| !change.has_progressed);
        Look {
            at,
            progress_at: still.map_or(at, |last| last.progress_at),
            awaits_input,
            only_awaits_input: awaits_input && is_calm,
            needs_second_look: awaits_input != last.is_some_and(|last| last.awaits_input),
            reason: still.and_then(|last| last.reason.clone()),
        }
    }

    /// It takes two looks to begin and two to end, since one may catch a passing state.
    fn is_input(&self, last: Option<&Look>, look: &Look) -> bool {
        last.is_some_and(|last| match self.silence.activity {
            Activity::Input => look.only_awaits_input || last.only_awaits_input,
            _ => look.only_awaits_input && last.awaits_input,
        })
    }

    fn is_stuck(&mut self, look: &mut Look, ignored_groups: &[Pid]) -> bool {
        let is_overdue = self.stuck_after.after(look.progress_at).is_some_and(|at| at <= look.at);
        if !is_overdue || !self.survey.is_blocked() {
            return false;
        }
        // The claim is about every process, so make sure that none was missed.
        if self.silence.activity != Activity::Stuck
            && self.survey.update_thoroughly(ignored_groups).has_progressed
        {
            (look.progress_at, look.reason) = (look.at, None);
            return false;
        }
        true
    }

    /// Each new reason is written to disk, so a passing one is not taken up.
    fn explain(&mut self, activity: Activity, last: Option<Look>, look: &mut Look) {
        let is_changed = activity != self.silence.activity;
        if activity == Activity::Active {
            (self.silence.reason, look.reason) = (None, None);
            return;
        }
        if is_changed || look.reason.is_none() {
            look.reason = reason::reason(&self.survey, activity);
        }
        let is_repeated = last.is_some_and(|last| last.reason == look.reason);
        let is_stale = |(_, found): &(String, Instant)| look.at - *found >= REASON_LIFE;
        if is_changed || is_repeated || self.silence.reason.as_ref().is_none_or(is_stale) {
            self.silence.reason = look.reason.clone().map(|text| (text, look.at));
        }
    }
}
