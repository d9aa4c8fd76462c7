//! A job's life as one table: in this phase, that event leads to this phase and these actions.
//!
//! ```text
//!    +-------- Restarting <---+
//!    v            ^           |
//! Pending ---> Running --> Settling --> Lingering <-> Clearing
//!    |            |           |           ^   |          |
//!    |            +-------> Stopping -----+   |          |
//!    +------------------------+---------------+----------+--> Over
//! ```
//!
//! The job's end is recorded once, on the way into `Lingering`, `Clearing` or `Over`.

use xjob_common::state::Stopper;
use xjob_sys::Exit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The command has yet to start, or to start again.
    Pending,
    Running,
    /// The command has been asked to end. The job's end waits for all of its processes.
    Stopping(Ending),
    /// The command has ended by itself, and its other processes get a moment to follow.
    Settling(Ending),
    /// The attempt's processes are being ended, and another attempt is to follow.
    Restarting(Ending),
    /// The end is on record, and survivors or nested jobs are left.
    Lingering,
    /// Those are being stopped.
    Clearing,
    Over,
    /// The supervisor leaves with no end on record, so readers find the job lost, or detached.
    Lost,
}

impl Phase {
    /// The command runs, and nobody has asked it to end.
    pub fn is_working(self) -> bool {
        self == Self::Running
    }

    /// It keeps its slot, or its place, in its queue.
    pub fn needs_ticket(self) -> bool {
        matches!(self, Self::Pending | Self::Running | Self::Stopping(_) | Self::Restarting(_))
    }
}

/// Why a job, or an attempt, is being ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Timeout,
    Stop(Stopper),
    Restart,
}

impl Cause {
    /// It has used too much time or memory.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::Timeout | Self::Stop(Stopper::Memory))
    }
}

/// What is known of how the command ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ending {
    pub exit: Option<Exit>,
    /// Absent if it ended by itself.
    pub cause: Option<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Started,
    FailedToStart(Exit),
    /// A job that it waits for will never be ready.
    Skip,
    /// A terminal's command has no status if its shell had to be restarted.
    CommandEnded(Option<Exit>),
    /// A remote job's engine has told how its command ended, and why.
    EndedElsewhere(Ending),
    /// The moment that the command's other processes were given has passed.
    Settled,
    NoProcessLeft,
    Stop(Cause),
    /// Some process has outlasted KILL.
    GaveUp,
    /// Nobody can tell any more how the command ends, as when its terminal is killed.
    ContactLost,
    /// A remote job is left to itself, for a later supervisor to take over.
    Detach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    BeginSettling,
    BeginStop,
    /// A second stop may shorten the grace.
    HurryStop,
    /// The command has gone, so its other processes need not wait to be asked.
    StopTheRest,
    EndAttempt(Ending),
    RecordEnd {
        ending: Ending,
        has_survivors: bool,
    },
    /// Jobs that were started inside this one look for this, and count their end as a timeout.
    RecordSurvivorsTimedOut,
    RecordNoSurvivors,
    ReplyStopped,
    ReplyNotStopped,
}

/// `is_retried` says whether an attempt that ends in some way is followed by another.
pub fn next(
    phase: Phase,
    event: Event,
    is_retried: impl Fn(Ending) -> bool,
) -> (Phase, Vec<Action>) {
    use {Action::*, Event::*, Phase::*};
    let end = |ending, has_survivors| RecordEnd { ending, has_survivors };
    let clear = |cause| match cause {
        Cause::Timeout => vec![RecordSurvivorsTimedOut, BeginStop],
        Cause::Stop(_) | Cause::Restart => vec![BeginStop],
    };
    let by = |cause| Ending { exit: None, cause: Some(cause) };
    let goes_on = |cause| cause == Cause::Restart || is_retried(by(cause));
    match (phase, event) {
        (_, Detach) => (Lost, vec![]),
        (Pending, Started) => (Running, vec![]),
        (Pending, FailedToStart(exit)) => {
            (Over, vec![end(Ending { exit: Some(exit), cause: None }, false)])
        }
        (Pending, Skip) => (Over, vec![end(Ending::default(), false)]),

        (Running, Stop(cause)) if goes_on(cause) => (Restarting(by(cause)), vec![BeginStop]),
        (Settling(ending), NoProcessLeft) if is_retried(ending) => {
            (Pending, vec![EndAttempt(ending)])
        }
        (Settling(ending), Settled) if is_retried(ending) => (Restarting(ending), vec![BeginStop]),
        (Settling(ending), Stop(cause)) if is_retried(ending) && goes_on(cause) => {
            (Restarting(ending), vec![BeginStop])
        }
        (Restarting(ending), CommandEnded(exit)) => {
            (Restarting(Ending { exit, ..ending }), vec![StopTheRest])
        }
        (Restarting(ending), EndedElsewhere(Ending { exit, .. })) => {
            (Restarting(Ending { exit, ..ending }), vec![])
        }
        (Restarting(ending), NoProcessLeft) => (Pending, vec![EndAttempt(ending)]),
        (Restarting(ending), GaveUp) => (Lingering, vec![end(ending, true)]),
        (Restarting(ending), Stop(cause)) if !goes_on(cause) => {
            // An attempt that has already failed keeps its own status.
            let is_sound = ending.cause == Some(Cause::Restart);
            let cause = if is_sound { Some(cause) } else { ending.cause };
            (Stopping(Ending { cause, ..ending }), vec![HurryStop])
        }
        // Only a command that runs can be restarted.
        (_, Stop(Cause::Restart)) => (phase, vec![]),
        (Pending, Stop(cause)) => (Over, vec![end(by(cause), false), ReplyStopped]),

        (Running, CommandEnded(exit)) => {
            (Settling(Ending { exit, cause: None }), vec![BeginSettling])
        }
        (Running, EndedElsewhere(ending)) => (Settling(ending), vec![BeginSettling]),
        (Running, Stop(cause)) => (Stopping(by(cause)), vec![BeginStop]),
        (Running, NoProcessLeft) => (Over, vec![end(Ending::default(), false)]),
        (Running | Stopping(_), ContactLost) => (Lost, vec![]),

        (Stopping(ending), CommandEnded(exit)) => {
            (Stopping(Ending { exit, ..ending }), vec![StopTheRest])
        }
        (Stopping(own), EndedElsewhere(told)) => {
            // It may have ended there before the stop arrived, and then keeps its own status.
            let is_by_this_stop = told.cause == Some(Cause::Stop(Stopper::Request));
            (
                Stopping(if is_by_this_stop { Ending { exit: told.exit, ..own } } else { told }),
                vec![],
            )
        }
        (Stopping(ending), NoProcessLeft) => (Over, vec![end(ending, false), ReplyStopped]),
        (Stopping(ending), GaveUp) => (Lingering, vec![end(ending, true), ReplyNotStopped]),
        (Stopping(_) | Clearing, Stop(_)) => (phase, vec![HurryStop]),

        (Settling(ending), NoProcessLeft) => (Over, vec![end(ending, false)]),
        (Settling(ending), Settled) => (Lingering, vec![end(ending, true)]),
        // A command that has already ended keeps its own status.
        (Settling(ending), Stop(cause)) => {
            (Clearing, [vec![end(ending, true)], clear(cause)].concat())
        }

        (Lingering, Stop(cause)) => (Clearing, clear(cause)),
        (Lingering, NoProcessLeft) => (Over, vec![RecordNoSurvivors]),
        (Clearing, NoProcessLeft) => (Over, vec![RecordNoSurvivors, ReplyStopped]),
        (Clearing, GaveUp) => (Lingering, vec![ReplyNotStopped]),

        (Over, Stop(_)) => (Over, vec![ReplyStopped]),
        _ => (phase, vec![]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const REQUEST: Cause = Cause::Stop(Stopper::Request);

    fn ends(events: &[Event]) -> Vec<Ending> {
        let (mut phase, mut ends) = (Phase::Running, Vec::new());
        for &event in events {
            let actions;
            (phase, actions) = next(phase, event, |_| false);
            ends.extend(actions.iter().filter_map(|action| match action {
                Action::RecordEnd { ending, .. } => Some(*ending),
                _ => None,
            }));
        }
        ends
    }

    #[test]
    fn whichever_of_an_exit_and_a_stop_comes_first_decides() {
        let exit = Some(Exit::Code(3));
        let (ended, stop, gone) =
            (Event::CommandEnded(exit), Event::Stop(REQUEST), Event::NoProcessLeft);
        assert_eq!(ends(&[ended, stop, gone]), [Ending { exit, cause: None }]);
        let later = Event::Stop(Cause::Timeout);
        assert_eq!(ends(&[stop, later, ended, gone]), [Ending { exit, cause: Some(REQUEST) }]);
    }

    #[test]
    fn a_remote_job_that_ended_before_its_stop_arrived_keeps_its_own_status() {
        let (stop, exit) = (Event::Stop(Cause::Timeout), Some(Exit::Code(0)));
        let told = |cause| {
            ends(&[stop, Event::EndedElsewhere(Ending { exit, cause }), Event::NoProcessLeft])
        };
        assert_eq!(told(None), [Ending { exit, cause: None }]);
        assert_eq!(told(Some(REQUEST)), [Ending { exit, cause: Some(Cause::Timeout) }]);
    }

    fn event() -> impl Strategy<Value = Event> {
        prop_oneof![
            4 => prop::option::of(any::<xjob_sys::StatusCode>().prop_map(Exit::Code)).prop_map(Event::CommandEnded),
            3 => Just(Event::Settled),
            2 => Just(Event::NoProcessLeft),
            2 => Just(Event::Stop(Cause::Timeout)),
            3 => Just(Event::Stop(REQUEST)),
            3 => Just(Event::GaveUp),
            1 => Just(Event::ContactLost),
            1 => Just(Event::Started),
            1 => Just(Event::FailedToStart(Exit::Code(127))),
        ]
    }

    /// What a watcher of the actions would know. It shares nothing with the table's phases.
    #[derive(Default)]
    struct Observer {
        end: Option<Ending>,
        survivors_on_record: bool,
        is_stop_under_way: bool,
        is_gone: bool,
        is_lost: bool,
        /// The first of the command's own end and a stop.
        decider: Option<Event>,
    }

    impl Observer {
        fn see(&mut self, event: Event, actions: &[Action]) {
            self.is_gone |= event == Event::NoProcessLeft;
            self.is_lost |= event == Event::ContactLost;
            if matches!(event, Event::CommandEnded(_) | Event::Stop(_)) {
                self.decider.get_or_insert(event);
            }
            for action in actions {
                match *action {
                    Action::RecordEnd { ending, has_survivors } => {
                        assert_eq!(self.end.replace(ending), None, "an end never changes");
                        assert_eq!(has_survivors, !self.is_gone);
                        self.survivors_on_record = has_survivors;
                        match self.decider {
                            Some(Event::Stop(cause)) => assert_eq!(ending.cause, Some(cause)),
                            Some(Event::CommandEnded(exit)) => {
                                assert_eq!(ending, Ending { exit, cause: None })
                            }
                            _ => assert_eq!(ending, Ending::default()),
                        }
                    }
                    Action::RecordNoSurvivors => {
                        assert!(self.is_gone && std::mem::take(&mut self.survivors_on_record));
                    }
                    Action::RecordSurvivorsTimedOut => assert!(self.survivors_on_record),
                    Action::BeginStop => {
                        assert!(!std::mem::replace(&mut self.is_stop_under_way, true))
                    }
                    Action::HurryStop | Action::StopTheRest => assert!(self.is_stop_under_way),
                    Action::ReplyStopped => {
                        assert!(self.is_gone && self.end.is_some() && !self.survivors_on_record);
                        self.is_stop_under_way = false;
                    }
                    Action::ReplyNotStopped => {
                        assert!(
                            self.survivors_on_record && std::mem::take(&mut self.is_stop_under_way)
                        );
                    }
                    Action::EndAttempt(_) => panic!("nothing is retried here"),
                    Action::BeginSettling => assert!(self.end.is_none()),
                }
            }
            let is_answered = actions.contains(&Action::ReplyStopped) || self.is_stop_under_way;
            assert!(
                is_answered || self.is_lost || !matches!(event, Event::Stop(_)),
                "a stop was ignored"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_attempt_starts_beside_the_last_ones_processes_or_after_a_stop(
            events in prop::collection::vec(prop_oneof![5 => event(), 3 => Just(Event::Started), 1 => Just(Event::Stop(Cause::Restart))], 0..24),
        ) {
            let is_retried = |it: Ending| it.cause == Some(Cause::Timeout) || it.cause.is_none() && it.exit != Some(Exit::Code(0));
            let (mut phase, mut has_processes, mut is_stopped, mut ends) = (Phase::Pending, false, false, 0);
            for event in events.into_iter().chain([Event::Stop(REQUEST), Event::NoProcessLeft]) {
                let (after, actions) = next(phase, event, is_retried);
                if after == Phase::Running && phase != after {
                    prop_assert!(!has_processes && !is_stopped && ends == 0);
                    has_processes = true;
                }
                has_processes &= event != Event::NoProcessLeft;
                is_stopped |= event == Event::Stop(REQUEST);
                ends += actions.iter().filter(|it| matches!(it, Action::RecordEnd { .. })).count();
                phase = after;
            }
            prop_assert!((phase, ends) == (Phase::Over, 1) || (phase, ends) == (Phase::Lost, 0));
        }

        #[test]
        fn any_order_of_events_ends_once_and_answers_every_stop(events in prop::collection::vec(event(), 0..12)) {
            let (mut phase, mut observer) = (Phase::Running, Observer::default());
            for event in events.into_iter().chain([Event::NoProcessLeft]) {
                let actions;
                (phase, actions) = next(phase, event, |_| false);
                observer.see(event, &actions);
            }
            if observer.end.is_some() {
                prop_assert_eq!(phase, Phase::Over);
                prop_assert!(!observer.survivors_on_record && !observer.is_stop_under_way);
            } else {
                prop_assert!(observer.is_lost && phase == Phase::Lost);
            }
        }
    }
}
