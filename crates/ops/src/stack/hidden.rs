//! The commands that a call of `xjob up` or `xjob restart` would run, though its text does not show them.

use crate::caller::Caller;
use crate::start::command_as_text;
use std::path::Path;
use xjob_common::Project;
use xjob_common::recipe::Recipe;
use xjob_policy::{plain_name, readings};
use xjob_settings::Settings;
use xjob_settings::stack::Stack;

/// For shell text that is about to run in `folder`. What cannot be read here stops that call too.
pub fn hidden_commands(
    caller: &Caller,
    settings: &Settings,
    folder: &Path,
    text: &str,
) -> Vec<String> {
    let mut commands = Vec::new();
    if !text.to_ascii_lowercase().contains("xjob") {
        return commands;
    }
    for part in readings(text).flat_map(|it| it.parts) {
        let mut words = part.words().flat_map(|word| word.splitn(2, '='));
        if words.next().is_none_or(|program| plain_name(program) != "xjob") {
            continue;
        }
        match &words.skip_while(|word| !["up", "restart"].contains(word)).collect::<Vec<_>>()[..] {
            ["up", rest @ ..] => {
                commands.extend(of_stack(settings, folder, rest).into_iter().flatten())
            }
            [_, rest @ ..] => {
                let jobs =
                    rest.iter().flat_map(|&word| caller.find_preferring_running(&word.into()));
                commands.extend(jobs.map(|job| job.spec.command));
            }
            [] => {}
        }
    }
    let mut seen = std::collections::HashSet::new();
    commands.retain(|command| seen.insert(command.clone()));
    commands
}

fn of_stack(settings: &Settings, folder: &Path, words: &[&str]) -> Option<Vec<String>> {
    let procfile = words.iter().skip_while(|word| **word != "--procfile").nth(1);
    let procfile = procfile.map(|file| folder.join(file));
    let stack = Stack::read(Project::root_of(folder).ok()?, settings, procfile.as_deref()).ok()?;
    // A word after an option may be its value, and then the call starts every job.
    let names = words.iter().take_while(|word| !word.starts_with('-')).map(ToString::to_string);
    let names: Vec<String> = names.collect();
    let is_all_known = names.iter().all(|name| stack.member(name).is_ok())
        && words[names.len()..].iter().all(|word| word.starts_with('-'));
    let members = stack.needed_for(if is_all_known { &names } else { &[] }).ok()?;
    Some(members.into_iter().flat_map(|member| texts(&member.recipe)).collect())
}

fn texts(recipe: &Recipe) -> Vec<String> {
    let command = command_as_text(&recipe.command);
    [Some(command), recipe.notify.clone(), recipe.conditions.wake_cmd.clone()]
        .into_iter()
        .flatten()
        .collect()
}
