//! The `[queue.NAME]` tables.

use crate::{Settings, Source};
use xjob_common::queue::{QueueName, QueueRequest, Slots};
use xjob_policy::{Analysis, Prefix, plain_name, readings};

/// One file's table for one queue.
pub struct QueueTable {
    pub name: QueueName,
    pub slots: Option<Slots>,
    /// Commands that begin with these words join the queue with no flag.
    pub commands: Vec<Prefix>,
    pub is_users: bool,
    pub source: Source,
}

impl Settings {
    /// The user's own number wins, so that no project or call can crowd the machine.
    pub fn slots(&self, QueueRequest { name, slots }: &QueueRequest) -> Slots {
        let set = |is_users| {
            let mut tables = self.queues.iter().filter(|it| it.is_users == is_users);
            tables.find_map(|table| table.slots.filter(|_| table.name == *name))
        };
        set(true).or(*slots).or(set(false)).unwrap_or(Slots::ONE)
    }

    /// The queue that some command of this shell text belongs to. The user's tables come first.
    pub fn queue_of(&self, text: &str) -> Option<&QueueName> {
        let mut tables: Vec<_> = self.queues.iter().filter(|it| !it.commands.is_empty()).collect();
        tables.first()?;
        tables.sort_by_key(|table| !table.is_users);
        let readings: Vec<Analysis> = readings(text).collect();
        // What another call of xjob starts takes a turn of its own.
        let is_own = |part: &&xjob_policy::Part| {
            let program = part.words().next().map(plain_name);
            !matches!(program.as_deref(), Some("xrun" | "xbg" | "xjob"))
        };
        let parts = || readings.iter().flat_map(|it| it.parts.iter().take_while(is_own));
        let is_listed = |prefix: &Prefix| parts().any(|it| prefix.begins(it));
        tables.into_iter().find(|table| table.commands.iter().any(is_listed)).map(|it| &it.name)
    }
}
