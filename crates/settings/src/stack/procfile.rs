//! A Procfile: one `name: command` a line.

use super::{Member, add};
use crate::{Source, bad_settings};
use std::path::Path;
use xjob_common::recipe::{CommandText, Recipe};
use xjob_common::{JobName, Result};

/// `path` is absolute. The commands run in its folder.
pub(super) fn read(path: &Path, text: &str) -> Result<Vec<Member>> {
    let folder = path.parent().unwrap_or(path);
    let variables = Some(folder.join(".env")).filter(|file| file.is_file());
    let source = |index: usize| Source::File { path: path.into(), line: index + 1 };
    let mut members = Vec::new();
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let source = source(index);
        let parts = line.split_once(':').filter(|(_, command)| !command.trim().is_empty());
        let (name, command) = parts
            .ok_or_else(|| bad_settings(&source, "expected a line such as `web: npm start`"))?;
        if command.contains('\r') {
            return Err(bad_settings(
                &source,
                "its lines end in CR alone; save it with LF or CRLF",
            ));
        }
        let name: JobName = name.trim().parse().map_err(|why| bad_settings(&source, why))?;
        let is_server = !name.as_str().eq_ignore_ascii_case("release");
        let recipe = Recipe {
            command: CommandText::shell(command.trim()),
            shell: (cfg!(windows) && has_sh_variable(command)).then(|| "bash".into()),
            name: Some(name.clone()),
            cwd: Some(folder.into()),
            env_file: variables.iter().map(Into::into).collect(),
            expect_quiet: is_server,
            free_port: Vec::from_iter(is_server.then(|| "PORT".into())),
            ..Recipe::default()
        };
        let (values, after_source) = (Vec::new(), source.clone());
        add(&mut members, Member { name, recipe, values, source, after_source, depth: 0 })?;
    }
    if members.is_empty() {
        return Err(bad_settings(&source(0), "it has no job; add a line such as `web: npm start`"));
    }
    let tasks = members.iter().filter(|member| !member.recipe.expect_quiet);
    let tasks: Vec<String> = tasks.map(|task| task.name.to_string()).collect();
    for server in members.iter_mut().filter(|member| member.recipe.expect_quiet) {
        server.recipe.after.clone_from(&tasks);
    }
    Ok(members)
}

/// PowerShell would take `$PORT` for a variable of its own, which is empty.
fn has_sh_variable(command: &str) -> bool {
    command.contains('$') && !command.to_ascii_lowercase().contains("env:")
}
