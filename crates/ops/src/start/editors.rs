//! The editors that git gets in a job. A scripted one is the caller's way to do the work, and one
//! that needs a screen would wait for ever.

use std::ffi::OsString;
use xjob_common::home::variable;
use xjob_common::recipe::Recipe;
use xjob_policy::{Analysis, Command};

const NEEDS_A_SCREEN: &str = "editor sensible-editor vi vim nvim view gvim mvim vimx ex ed nano pico rnano tilde \
    emacs emacsclient mg micro hx helix kak joe jed ne mcedit edit code codium cursor windsurf zed zeditor subl atom \
    mate bbedit gedit gnome-text-editor kate kwrite mousepad xed pluma geany idea pycharm webstorm goland rider clion \
    notepad open xdg-open";
const SCRIPTING_FLAGS: [&str; 5] = ["-es", "-Es", "--headless", "--batch", "-batch"];

pub(super) fn for_git(recipe: &Recipe) -> impl Iterator<Item = (OsString, OsString)> {
    let scripted = |name| {
        variable(name)
            .filter(|editor| !recipe.clean_env && !needs_a_screen(&editor.to_string_lossy()))
    };
    // A variable would overrule the command's own `git -c core.editor=…`.
    let sets = |key: &str| {
        recipe.command.words().any(|word| {
            word.as_encoded_bytes()
                .windows(key.len())
                .any(|it| it.eq_ignore_ascii_case(key.as_bytes()))
        })
    };
    let (sets_editor, sets_sequence) = (sets("core.editor="), sets("sequence.editor="));
    let editor = scripted("GIT_EDITOR");
    let sequence = scripted("GIT_SEQUENCE_EDITOR").or_else(|| editor.clone());
    let all = [
        ("GIT_EDITOR", editor, sets_editor),
        ("GIT_SEQUENCE_EDITOR", sequence, sets_sequence || sets_editor),
    ];
    all.into_iter()
        .filter(|(name, _, is_set)| !is_set || variable(name).is_some())
        .map(|(name, editor, _)| (name.into(), editor.unwrap_or("true".into())))
}

fn needs_a_screen(editor: &str) -> bool {
    Analysis::of(&Command::Shell(editor.into()).into(), None).parts.iter().any(|part| {
        let words: Vec<&str> = part.words().collect();
        // `vim.basic`, `notepad++.exe` and `code-insiders` are builds of the programs in the list.
        let file = words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let name = file.split(['.', '+']).next().unwrap_or_default().trim_end_matches("-insiders");
        let is_known = NEEDS_A_SCREEN.split_whitespace().any(|known| known == name)
            && ![".sh", ".py", ".pl", ".js", ".rb"].iter().any(|ending| file.ends_with(ending));
        is_known && !words.iter().any(|word| SCRIPTING_FLAGS.contains(word))
            || words.contains(&"--wait")
    })
}

#[cfg(test)]
mod tests {
    use super::needs_a_screen;

    #[test]
    fn an_editor_is_told_by_the_programs_that_it_runs() {
        for editor in [
            "vim",
            "/usr/bin/vim.basic -f",
            "env A=1 nano",
            "sh -c 'hx \"$1\"' sh",
            "'my editor' --wait",
        ] {
            assert!(needs_a_screen(editor), "{editor}");
        }
        for editor in [
            ":",
            "sed -i s/vim/code/",
            "./edit.sh",
            "cp message",
            "vim -es -c wq",
            "perl -w -pi -e 1",
        ] {
            assert!(!needs_a_screen(editor), "{editor}");
        }
    }
}
