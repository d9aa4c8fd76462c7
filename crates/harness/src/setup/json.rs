//! Editing JSON settings in place, so that their order, spacing and comments stay.

use super::entries::{Edit, Field, Hook, SERVER_NAME, Setting, is_renewed};
use super::launch::Launch;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue as Input, CstNode, CstObject, CstRootNode};

const SERVERS: &str = "mcpServers";

#[derive(PartialEq)]
pub enum Comments {
    Kept,
    Refused,
}

/// Stands in for the backslash of half a character, which the parser would refuse. It is a noncharacter.
const MASK: &str = "\u{fdd0}";

pub fn edit(text: &str, edit: &Edit, comments: Comments) -> Result<String, String> {
    let lone = xjob_text::lone_surrogates(text.as_bytes());
    if lone.is_empty() || text.contains(MASK) {
        return edit_whole_characters(text, edit, comments);
    }
    let mut masked = text.to_owned();
    lone.into_iter().rev().for_each(|at| masked.replace_range(at..=at, MASK));
    Ok(edit_whole_characters(&masked, edit, comments)?.replace(MASK, "\\"))
}

fn edit_whole_characters(text: &str, edit: &Edit, comments: Comments) -> Result<String, String> {
    let strictly = ParseOptions {
        allow_comments: comments == Comments::Kept,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    // The editable tree takes comments whatever the options say.
    jsonc_parser::parse_to_ast(text, &Default::default(), &strictly)
        .map_err(|error| error.to_string())?;
    let root = CstRootNode::parse(text, &strictly).map_err(|error| error.to_string())?;
    let settings = root.object_value_or_create().ok_or("it is not a JSON object")?;
    let before = root.to_string();
    edit.hooks.map(|hooks| set_hooks(&settings, hooks)).transpose()?;
    edit.server.map(|fields| set_server(&settings, fields)).transpose()?;
    Ok(Some(root.to_string()).filter(|after| *after != before).unwrap_or_else(|| text.into()))
}

/// A harness reads the last of two keys, and an edit would go to the first.
fn refuse_twice(parent: &CstObject, key: &str) -> Result<(), String> {
    let keys = parent.properties().into_iter().filter_map(|property| property.decoded_name());
    match keys.filter(|other| other == key).count() {
        0 | 1 => Ok(()),
        _ => Err(format!("`{key}` is given twice")),
    }
}

fn object_in(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    refuse_twice(parent, key)?;
    parent.object_value_or_create(key).ok_or_else(|| format!("`{key}` is not an object"))
}

fn remove_key(parent: &CstObject, key: &str) {
    if let Some(property) = parent.get(key) {
        property.remove();
    }
}

fn set_hooks(settings: &CstObject, wanted: &[Hook]) -> Result<(), String> {
    for hook in wanted {
        let events = object_in(settings, "hooks")?;
        refuse_twice(&events, hook.event)?;
        let groups = events.array_value_or_create(hook.event);
        let groups = groups.ok_or_else(|| format!("`hooks.{}` is not a list", hook.event))?;
        let current = groups.elements().into_iter().filter(|group| !is_outgrown(group, hook));
        let mut handlers = current.flat_map(|group| handlers_of(&group));
        if !handlers.any(|handler| launch_of(&handler).is_some_and(|it| it == hook.launch)) {
            groups.append(group(hook));
        }
    }
    let Some(events) = settings.object_value("hooks") else { return Ok(()) };
    let mut has_removed = false;
    for event in events.properties() {
        let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else {
            continue;
        };
        let is_stale = |group: &CstNode, handler: &CstNode| {
            launch_of(handler).is_some_and(|launch| {
                let is_wanted = |hook: &Hook| hook.is(&name, &launch) && !is_outgrown(group, hook);
                launch.is_own() && !wanted.iter().any(is_wanted)
            })
        };
        let had_groups = !groups.elements().is_empty();
        for group in groups.elements() {
            let (stale, kept): (Vec<_>, Vec<_>) =
                handlers_of(&group).into_iter().partition(|it| is_stale(&group, it));
            has_removed |= !stale.is_empty();
            match kept.is_empty() && !stale.is_empty() {
                true => group.remove(),
                false => stale.into_iter().for_each(CstNode::remove),
            }
        }
        if had_groups && groups.elements().is_empty() {
            event.remove();
        }
    }
    if has_removed && events.properties().is_empty() {
        remove_key(settings, "hooks");
    }
    Ok(())
}

fn handlers_of(group: &CstNode) -> Vec<CstNode> {
    let handlers = group.as_object().and_then(|group| group.array_value("hooks"));
    handlers.map(|handlers| handlers.elements()).unwrap_or_default()
}

fn text_of(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

fn is_outgrown(group: &CstNode, hook: &Hook) -> bool {
    let matcher = || text_of(&group.as_object()?.get("matcher")?.value()?);
    matcher().is_some_and(|matcher| hook.has_outgrown(&matcher))
}

fn launch_of(handler: &CstNode) -> Option<Launch> {
    let handler = handler.as_object()?;
    let arguments = handler.array_value("args").map(|list| list.elements()).unwrap_or_default();
    Some(Launch {
        command: text_of(&handler.get("command")?.value()?)?,
        arguments: arguments.iter().map(text_of).collect::<Option<_>>()?,
    })
}

fn group(hook: &Hook) -> Input {
    let Launch { command, arguments } = &hook.launch;
    let mut handler =
        vec![("type".into(), "command".into()), ("command".into(), command.as_str().into())];
    if !arguments.is_empty() {
        handler.push(("args".into(), input(&Setting::Texts(arguments.clone()))));
    }
    handler.extend(hook.more.iter().map(|(key, value)| (key.to_string(), input(value))));
    let matcher = hook.matcher.iter().map(|matcher| ("matcher".into(), matcher.as_str().into()));
    let handlers = ("hooks".into(), Input::Array(vec![Input::Object(handler)]));
    Input::Object(matcher.chain([handlers]).collect())
}

fn set_server(settings: &CstObject, fields: &[Field]) -> Result<(), String> {
    if fields.is_empty() {
        if let Some(servers) = settings.object_value(SERVERS)
            && let Some(own) = servers.get(SERVER_NAME)
        {
            own.remove();
            if servers.properties().is_empty() {
                remove_key(settings, SERVERS);
            }
        }
        return Ok(());
    }
    let server = object_in(&object_in(settings, SERVERS)?, SERVER_NAME)?;
    for (key, value) in fields {
        match server.get(key) {
            Some(old) if is_renewed(key) && !old.value().is_some_and(|old| equals(&old, value)) => {
                old.set_value(input(value));
            }
            Some(_) => {}
            None => drop(server.append(key, input(value))),
        }
    }
    Ok(())
}

/// However the harness has laid it out since.
fn equals(node: &CstNode, value: &Setting) -> bool {
    let old = serde_json::from_str::<serde_json::Value>(&node.to_string()).ok();
    old.is_some() && old == serde_json::to_value(value).ok()
}

fn input(value: &Setting) -> Input {
    match value {
        Setting::Text(text) => text.as_str().into(),
        Setting::Texts(texts) => Input::Array(texts.iter().map(|it| it.as_str().into()).collect()),
        Setting::Number(number) => Input::Number(number.to_string()),
        Setting::Switch(is_on) => Input::Bool(*is_on),
    }
}
