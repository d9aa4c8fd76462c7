//! When a line was written.

use xjob_common::time::Timestamp;
use xjob_ops::log::Source;
use xjob_text::Offset;

/// Remembers the last checkpoint, which holds for many lines. Good for one stretch of one log.
#[derive(Default)]
pub struct Clock(Option<(Timestamp, Option<Offset>)>);

impl Clock {
    pub fn at(&mut self, source: &Source, offset: Offset) -> Timestamp {
        self.0.take_if(|(_, until)| until.is_some_and(|until| until <= offset));
        let look_up = || {
            let (checkpoint, until) = source.log.checkpoints().at(offset);
            (checkpoint.time, until)
        };
        self.0.get_or_insert_with(look_up).0
    }
}
