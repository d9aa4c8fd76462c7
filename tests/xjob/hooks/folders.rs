//! The conversation moves: into a subfolder, another repository, a worktree or a folder that has gone.

use super::{answer, before, judge, send};
use crate::support::{World, json, needs};

fn world() -> World {
    let mut world = World::new();
    world.variables.push(("CLAUDE_PROJECT_DIR", world.project.clone().into()));
    world.write(".xjob.toml", "deny = ['git push']");
    world
}

#[test]
fn the_projects_rules_hold_in_a_nested_repository_and_in_a_deleted_folder() {
    let world = world();
    world.write("vendor/lib/.git/HEAD", "");
    for folder in ["vendor/lib", "gone/too"] {
        let verdict = |command| {
            let mut event = before(&world, "claude", command);
            event["cwd"] = json!(world.project.join(folder));
            answer(send(&world, "claude --mode full", &event))
        };
        verdict("git push").is("deny", "git push");
        verdict("cd ..").is_silent();
    }
}

#[test]
fn a_wrapped_command_still_moves_the_shell() {
    let world = world();
    world.write("a b/file", "");
    let wrapped = judge(&world, "claude --wrap --mode full", "cd 'a b' && ls").command.unwrap();
    world
        .sh(&format!("{wrapped} && ls && xlog last --owner talk-1"))
        .ok()
        .prints("file\n".repeat(3));
    judge(&world, "claude --wrap --mode full", "mkdir new && cd new").is_silent();
}

#[test]
fn an_mcp_call_is_sent_to_the_worktree_that_the_conversation_is_in() {
    needs("git");
    let world = world();
    let commit = "git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m first";
    world.sh(&format!("git init -q && {commit} && git worktree add -q trees/topic")).ok();
    let mut event = before(&world, "claude", "make");
    event["tool_name"] = "mcp__xjob__run_command".into();
    answer(send(&world, "claude --mcp", &event)).is_silent();
    event["cwd"] = json!(world.project.join("trees/topic"));
    let input = json!({ "command": "make", "cwd": event["cwd"] });
    send(&world, "claude --mcp", &event)
        .ok()
        .reports(json!({ "hookSpecificOutput": { "updatedInput": input } }));
}
