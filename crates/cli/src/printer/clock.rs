//! When a line was written.

use xjob_common::time::Timestamp;
use xjob_ops::log::Source;
use xjob_text::Offset;

/// Remembers the last checkpoint, which holds for many lines. Good for one stretch of one log.
#[derive(Default)]
pub struct Clock(Option<(Timestamp, Option<Offset>)>);

impl Clock {
    pub fn at(&mut self, source: &Source, offset: Offset) -> std::io::Result<Timestamp> {
        self.0.take_if(|(_, until)| until.is_some_and(|until| until <= offset));
        if let Some((time, _)) = self.0 {
            return Ok(time);
        }
        let (checkpoint, until) = source.log.checkpoints()?.at(offset)?;
        Ok(self.0.insert((checkpoint.time, until)).0)
    }
}
