//! `xjob queues`.

use crate::console::Console;
use crate::options::load_settings;
use crate::printer::table;
use xjob_common::Result;
use xjob_common::units::rough_duration;
use xjob_ops::{Caller, Survey, queues};
use xjob_report::Report;
use xjob_text::clip;

pub fn print(caller: &Caller, console: &mut Console) -> Result<()> {
    let all = queues::list(&Survey::new(caller), &load_settings(caller, console)?)?;
    if all.is_empty() {
        console.notice("no queue has a job; `xrun --queue NAME` puts one in");
    }
    for queue in all {
        console.either(&queue, queue.heading());
        if !console.is_json {
            table(console, &Vec::from_iter(queue.running.iter().chain(&queue.pending).map(row)));
        }
    }
    Ok(())
}

fn row(report: &Report) -> Vec<String> {
    vec![
        format!("  {}", report.label()),
        report.brief(),
        rough_duration(report.duration()),
        report.project.as_str().to_owned(),
        clip(report.command.trim(), 80),
    ]
}
