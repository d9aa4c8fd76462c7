//! Editing Codex's TOML in place, so that its order, spacing and comments stay.

use super::entries::{Edit, Field, Hook, SERVER_NAME, Setting, is_renewed};
use super::launch::Launch;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike, TomlError, Value};

const SERVERS: &str = "mcp_servers";

pub fn edit(text: &str, edit: &Edit) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|error| locate(text, &error))?;
    let before = document.to_string();
    edit.hooks.map(|hooks| set_hooks(document.as_table_mut(), hooks)).transpose()?;
    edit.server.map(|fields| set_server(document.as_table_mut(), fields)).transpose()?;
    let after = document.to_string();
    Ok(if after == before {
        text.into()
    } else if text.contains("\r\n") {
        // The library ends every line but those inside a string with LF.
        after.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        after
    })
}

fn locate(text: &str, error: &TomlError) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    format!("{} on line {}", error.message(), before.matches('\n').count() + 1)
}

fn table_in<'t>(parent: &'t mut dyn TableLike, key: &str) -> Result<&'t mut Item, String> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    parent.get_mut(key).filter(|item| item.is_table_like()).ok_or_else(|| no_table(key))
}

fn no_table(key: &str) -> String {
    format!("`{key}` is not a table")
}

/// A list of tables is written either inline or under `[[headers]]`.
pub fn tables_of(list: Option<&Item>) -> Vec<&dyn TableLike> {
    match list {
        Some(Item::ArrayOfTables(tables)) => tables.iter().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(values))) => {
            values.iter().filter_map(Value::as_inline_table).map(|table| table as _).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns whether that emptied the list.
fn retain(list: &mut Item, mut is_kept: impl FnMut(&mut dyn TableLike) -> bool) -> bool {
    match list {
        Item::ArrayOfTables(tables) if !tables.is_empty() => {
            let mut kept = Vec::from_iter(tables.iter_mut().map(|it| is_kept(it))).into_iter();
            tables.retain(|_| kept.next() != Some(false));
            tables.is_empty()
        }
        Item::Value(Value::Array(values)) if !values.is_empty() => {
            let kept =
                values.iter_mut().map(|it| it.as_inline_table_mut().is_none_or(|it| is_kept(it)));
            let mut kept = Vec::from_iter(kept).into_iter();
            values.retain(|_| kept.next() != Some(false));
            values.is_empty()
        }
        _ => false,
    }
}

fn command_of(handler: &dyn TableLike) -> Option<&str> {
    handler.get("command")?.as_str()
}

fn set_hooks(settings: &mut Table, wanted: &[Hook]) -> Result<(), String> {
    wanted.iter().try_for_each(|hook| add_hook(table_in(settings, "hooks")?, hook))?;
    let Some(events) = settings.get_mut("hooks").and_then(Item::as_table_like_mut) else {
        return Ok(());
    };
    let mut emptied = Vec::new();
    for (event, groups) in events.iter_mut() {
        let is_stale = |command: &str| {
            let launch = Launch::text(command.into());
            launch.is_own() && !wanted.iter().any(|hook| hook.is(event.get(), &launch))
        };
        let is_spent =
            |handlers: &mut Item| retain(handlers, |it| !command_of(it).is_some_and(is_stale));
        if retain(groups, |group| !group.get_mut("hooks").is_some_and(is_spent)) {
            emptied.push(event.get().to_owned());
        }
    }
    // A table that had no header of its own is not written once it is empty.
    emptied.iter().for_each(|event| drop(events.remove(event)));
    Ok(())
}

fn add_hook(events: &mut Item, hook: &Hook) -> Result<(), String> {
    let groups = tables_of(events.get(hook.event));
    let mut handlers = groups.into_iter().flat_map(|group| tables_of(group.get("hooks")));
    if handlers.any(|handler| command_of(handler) == Some(&hook.launch.command)) {
        return Ok(());
    }
    let mut handler = Table::from_iter([("type", "command"), ("command", &hook.launch.command)]);
    handler.extend(hook.more.iter().map(|(key, setting)| (*key, value(setting))));
    let mut group = Table::from_iter(hook.matcher.iter().map(|matcher| ("matcher", matcher)));
    group.insert("hooks", ArrayOfTables::from_iter([handler]).into());
    let empty = if events.is_table() { ArrayOfTables::new().into() } else { Array::new().into() };
    let events = events.as_table_like_mut().ok_or_else(|| no_table("hooks"))?;
    match events.entry(hook.event).or_insert(empty) {
        Item::ArrayOfTables(groups) => groups.push(group),
        Item::Value(Value::Array(groups)) => groups.push(group.into_inline_table()),
        _ => return Err(format!("`hooks.{}` is not a list", hook.event)),
    }
    Ok(())
}

fn set_server(settings: &mut Table, fields: &[Field]) -> Result<(), String> {
    if fields.is_empty() {
        let servers = settings.get_mut(SERVERS).and_then(Item::as_table_like_mut);
        servers.and_then(|servers| servers.remove(SERVER_NAME));
        return Ok(());
    }
    let servers =
        table_in(settings, SERVERS)?.as_table_like_mut().ok_or_else(|| no_table(SERVERS))?;
    let server = table_in(servers, SERVER_NAME)?.as_table_like_mut();
    let server = server.ok_or_else(|| no_table(SERVER_NAME))?;
    for (key, setting) in fields {
        let mut new = value(setting);
        match server.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) if is_renewed(key) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            // An earlier release named fewer variables, and the user may have added others.
            Some(Value::Array(old)) => {
                let mut missing: Vec<&Value> = new.as_array().into_iter().flatten().collect();
                missing.retain(|name| old.iter().all(|had| had.as_str() != name.as_str()));
                missing.into_iter().for_each(|name| old.push(name.as_str().unwrap_or_default()));
            }
            Some(_) => {}
            None => drop(server.insert(key, new.into())),
        }
    }
    Ok(())
}

fn value(setting: &Setting) -> Value {
    match setting {
        Setting::Text(text) => text.into(),
        Setting::Texts(texts) => Array::from_iter(texts).into(),
        Setting::Number(number) => i64::from(*number).into(),
        Setting::Switch(is_on) => (*is_on).into(),
    }
}
