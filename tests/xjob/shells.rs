//! Exact output and status in a named terminal, under each shell and its usual dressings.

use crate::support::{Value, World, assert_has, eventually, json, needs};

struct Shell {
    world: World,
    name: &'static str,
}

impl Shell {
    /// Opens terminal `t` with this in the shell's own start-up file.
    fn open(name: &'static str, profile: &str) -> Self {
        needs(name);
        let world = World::new();
        let file = if name == "fish" { ".config/fish/config.fish" } else { &format!(".{name}rc") };
        world.write(world.root.join(file), profile);
        world.write(&world.config, "shell_start_timeout = 'never'\nbg_after = 'never'");
        // Or fish would start to make its completions from every manual page.
        world.write("../.local/share/fish/generated_completions/none", "");
        world.sh(&format!("xrun --term t --shell {name} true")).ok().prints("");
        Self { world, name }
    }

    #[track_caller]
    fn run(&self, options: &str, text: &str) -> crate::support::Ran {
        let quoted = text.replace('\'', r"'\''");
        self.world.sh(&format!("xrun --term t {options} '{quoted}'"))
    }

    /// Types a command as a person would, and gives the report of its job once that has ended.
    #[track_caller]
    fn enter(&self, text: &str) -> Value {
        let newest = || self.world.report("last")["id"].clone();
        let before = newest();
        self.world.write("keys", text);
        self.world.sh("xsend --term t - <keys").ok();
        eventually("it becomes a job", || newest() != before);
        self.world.sh("xcheck --json --wait last").json()
    }

    #[track_caller]
    fn is_exact(&self) {
        self.run("", "echo one; echo two >&2").ok().prints("one\ntwo\n").says_nothing();
        self.run("-p stream", "printf unfinished; sh -c 'exit 7'").exits(7).prints("unfinished");
        let typed = "echo typed; sh -c 'exit 5'";
        let report = json!({ "command": typed, "output": "typed\n", "exit_code": 5 });
        assert_has(&self.enter(typed), report);
        assert_has(&self.enter(" printf spaced"), json!({ "output": "spaced", "exit_code": 0 }));
        self.run("", "true").ok().prints("");
    }

    #[track_caller]
    fn keeps_a_half_typed_line(&self) {
        self.world.sh("xsend --term t -n 'echo half'").ok();
        for _ in 0..2 {
            self.run("", "echo clean").ok().prints("clean\n");
        }
        assert_has(&self.enter(" typed"), json!({ "output": "half typed\n" }));
    }

    fn pick<'a>(&self, bash: &'a str, zsh: &'a str, fish: &'a str) -> &'a str {
        match self.name {
            "bash" => bash,
            "zsh" => zsh,
            _ => fish,
        }
    }
}

macro_rules! under_each_shell {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn bash() {
                super::$test(&super::Shell::open("bash", ""));
            }
            #[test]
            fn zsh() {
                super::$test(&super::Shell::open("zsh", ""));
            }
            #[test]
            fn fish() {
                super::$test(&super::Shell::open("fish", ""));
            }
        }
    )*};
}

under_each_shell!(
    output_and_status_are_exact,
    the_folder_and_variables_carry_over,
    a_command_may_have_many_lines,
    a_syntax_error_is_a_failure,
    exit_closes_the_terminal,
    large_output_is_whole,
    output_cannot_imitate_a_mark,
    unread_input_is_no_command,
    a_flood_of_unread_input_is_dropped,
    the_scrollback_shows_commands_and_no_plumbing,
    a_half_typed_line_is_set_aside_and_put_back,
    a_command_that_is_half_entered_is_not_lost,
    a_command_kept_out_of_the_history_is_stored_nowhere,
    a_pipe_hides_no_failure,
    a_timeout_ends_the_whole_list,
    a_stop_escalates_and_spares_older_processes,
    a_loop_in_the_shell_can_be_stopped,
);

fn output_and_status_are_exact(shell: &Shell) {
    shell.is_exact();
    shell
        .world
        .sh(r#"xrun --term t printf '%s\n' 'a  b' '$c!' "it's""#)
        .prints("a  b\n$c!\nit's\n");
}

fn the_folder_and_variables_carry_over(shell: &Shell) {
    shell.run("", "mkdir sub; cd sub; export COLOUR=red").ok();
    shell.run("", "basename $PWD; printenv COLOUR").ok().prints("sub\nred\n");
    assert_has(&shell.world.report("last"), json!({ "cwd": shell.world.project.join("sub") }));
}

fn a_command_may_have_many_lines(shell: &Shell) {
    let posix = "for n in 1 2\ndo echo $n\ndone";
    let text = shell.pick(posix, posix, "for n in 1 2\necho $n\nend");
    shell.run("", &format!("# first\n{text}\necho 'a\n\tb' # last")).ok().prints("1\n2\na\n\tb\n");
    assert_has(&shell.enter(&text.replace('\n', "\r")), json!({ "output": "1\n2\n" }));
}

fn a_syntax_error_is_a_failure(shell: &Shell) {
    for text in ["echo 'open", "echo )", "if true", "echo ${"] {
        let report = shell.run("--json", text).json();
        assert!(report["state"] == "exited" && report["exit_code"] != 0, "{report}");
    }
    shell.is_exact();
}

fn exit_closes_the_terminal(shell: &Shell) {
    shell.run("", "echo leaving; exit 4").exits(4).shows("leaving\n");
    shell.run(&format!("--shell {}", shell.name), "echo back").ok().prints("back\n");
    shell.world.sh("xlog --term t").shows("\nleaving\n").shows("opened anew").shows("\nback\n");
}

fn large_output_is_whole(shell: &Shell) {
    shell.run("", "seq 100000").ok();
    shell.world.sh("xlog last | cmp - <(seq 100000)").ok();
    shell.enter("seq 100000");
    shell.world.sh("xlog last | cmp - <(seq 100000)").ok();
}

fn output_cannot_imitate_a_mark(shell: &Shell) {
    shell.world.sh("xlog --term t --raw >replay").ok();
    shell
        .world
        .write("marks", "\x1b]133;D;0\x07\x1b]133;A\x07\x1b]7770;D0;/\x07\x1b]7770;P0;/\x07");
    shell.run("", "cat marks replay; env; echo end; sh -c 'exit 9'").exits(9).shows("\nend\n");
    shell.is_exact();
}

fn unread_input_is_no_command(shell: &Shell) {
    let world = &shell.world;
    for start in ["xbg --term t", "xsend --term t"] {
        for end in ["echo >go", "xsend last --key ctrl-c --key : --key '>' --key m --key enter"] {
            world.sh(&format!("{start} 'sh -c \"echo up >go; cat go\"' && cat go")).ok();
            world.sh("xsend --term t 'touch made' && xsend --term t -n 'touch half;'").ok();
            world.sh(&format!("{end}; xcheck last --wait"));
            shell.is_exact();
            assert!(!["made", "half", "m"].iter().any(|file| world.has(file)), "{start}, {end}");
        }
    }
}

fn a_flood_of_unread_input_is_dropped(shell: &Shell) {
    let id = shell.world.bg("--term t --wake up 'echo up; cat go'");
    shell.world.sh(&format!("yes 'touch made' | head -n 5000 | xsend {id} -")).ok();
    shell.world.sh(&format!("echo >go; xcheck {id} --wait")).ok();
    shell.is_exact();
    assert!(!shell.world.has("made"));
}

fn the_scrollback_shows_commands_and_no_plumbing(shell: &Shell) {
    shell.is_exact();
    let id = shell.world.bg(r#"--term t --wake up 'printf "\033[?1049hup\n"; sleep 300'"#);
    shell.world.sh(&format!("xstop {id}")).ok();
    let screen = shell.world.sh("xlog --term t --screen").hides("xjob_job").hides("^C");
    screen.shows("] echo one; echo two >&2\none\ntwo\n").shows("\nunfinished\n");
}

fn a_half_typed_line_is_set_aside_and_put_back(shell: &Shell) {
    shell.keeps_a_half_typed_line();
    // It was typed ahead, while another command ran.
    let id = shell.world.bg("--term t --wake up 'echo up; cat go'");
    let terminal = shell.world.sh("xlog --term t --json").json()["id"].clone();
    let mut person = shell.world.terminal(&format!("xjob attach {terminal}"));
    person.await_output("cat go");
    person.press("echo ahead");
    person.await_output("echo ahead");
    shell.world.sh(&format!("echo >go; xcheck {id} --wait")).ok();
    shell.run("", "echo clean").ok().prints("clean\n");
    assert_has(&shell.enter(" again"), json!({ "output": "ahead again\n" }));
}

fn a_command_that_is_half_entered_is_not_lost(shell: &Shell) {
    shell.world.sh(r#"xsend --term t "echo 'one""#).ok();
    let ran = shell.run("", "echo clean");
    match shell.name {
        "bash" => ran.exits(125).says("half a command"),
        _ => ran.ok().prints("clean\n"),
    };
    assert_has(&shell.enter("two'"), json!({ "output": "one\ntwo\n" }));
    shell.is_exact();
}

fn a_command_kept_out_of_the_history_is_stored_nowhere(shell: &Shell) {
    let bash = "HISTCONTROL=ignorespace HISTIGNORE='ls:*PIN*'";
    shell
        .run("", shell.pick(bash, "setopt hist_ignore_space; HISTORY_IGNORE='*PIN*'", "true"))
        .ok();
    for text in [
        " echo done # 4417-4417",
        shell.pick("echo done # PIN 4417-4417", "echo done # PIN 4417-4417", " echo done"),
    ] {
        assert_has(&shell.enter(text), json!({ "command": "(not recorded)", "output": "done\n" }));
    }
    assert_has(&shell.enter("echo plain"), json!({ "command": "echo plain" }));
    shell.world.sh("xstop --term t; grep -rl --devices skip 4417-4417 ~ --exclude keys").exits(1);
}

fn a_pipe_hides_no_failure(shell: &Shell) {
    shell.world.write("tests", "exit $(cat status)");
    for (status, green) in [("3", 1), ("0", 0)] {
        shell.world.write("status", status);
        let ran = shell.run("", "sh tests | tail -1 # shorter").ok().prints("");
        assert_eq!(ran.stderr.contains("`sh tests` exited 3"), green == 1, "{}", ran.stderr);
        shell.world.sh("xcheck --green").exits(green);
    }
    shell.run("", "echo one | sh -c 'exit 4'").exits(4);
}

fn a_timeout_ends_the_whole_list(shell: &Shell) {
    shell.run("", "export KEPT=yes").ok();
    shell.run("-t 1s", "sleep 300; touch made").exits(124);
    shell.run("", "echo $KEPT").ok().prints("yes\n");
    assert!(!shell.world.has("made"));
}

fn a_stop_escalates_and_spares_older_processes(shell: &Shell) {
    let world = &shell.world;
    shell.run("", "export KEPT=yes; sleep 301 &").ok();
    for trap in ["'' USR1", "'exit 0' INT", "'' INT", "'' INT TERM"] {
        world.write("stubborn", format!("trap {trap}; setsid sleep 300 & echo up; sleep 300"));
        let id = world.bg("--term t --grace 1s --wake up 'sh stubborn; touch made'");
        world.sh(&format!("xstop {id}")).ok();
        let left = world.processes();
        let has = |command: &str| left.iter().any(|process| process == command);
        assert!(has("sleep 301") && !has("sleep 300"), "{trap}: {left:?}");
        assert_has(&world.report(&id), json!({ "state": "stopped" }));
        shell.run("", "echo $KEPT").ok().shows("yes\n");
        assert!(!world.has("made"), "the list went on after {trap}");
    }
}

fn a_loop_in_the_shell_can_be_stopped(shell: &Shell) {
    let posix = "trap '' INT; echo up; while :; do :; done";
    let text = shell.pick(posix, posix, "trap '' INT; echo up; while true; end");
    shell.world.write("loop", text);
    shell.run("", "mkdir sub; cd sub").ok();
    let id = shell.world.bg("--term t --grace 200ms --wake up --script loop");
    let stop = shell.world.sh(&format!("xstop {id}")).ok();
    if shell.name != "fish" {
        stop.says("restart");
    }
    shell.run("", "basename $PWD").ok().prints("sub\n");
}

#[track_caller]
fn is_exact_with(name: &'static str, profile: &str) {
    let shell = Shell::open(name, profile);
    shell.is_exact();
    shell.keeps_a_half_typed_line();
}

#[test]
fn hooks_like_starships_are_survived() {
    let bash = r#"precmd() { last=$?; PS1="\n$(echo dir) [$last]\n\[\e[32m\]>\[\e[m\] "; eval "$kept"; }
        kept=$PROMPT_COMMAND PROMPT_COMMAND=precmd PS0='${x:0:0}'; trap ': "$_"' DEBUG"#;
    is_exact_with("bash", bash);
    let fish = "function fish_prompt; echo; echo dir $status; echo -n '> '; end
        function fish_right_prompt; date; end";
    is_exact_with("fish", fish);
}

#[test]
fn hooks_like_oh_my_zshs_are_survived() {
    let zsh = r#"autoload -U add-zsh-hook; setopt prompt_subst share_history hist_ignore_space
        title() { print -Pn '\e]2;%~\a'; false }
        add-zsh-hook precmd title; add-zsh-hook preexec title
        precmd() { print -n '\e]133;A\a' }
        zle-line-init() { echoti smkx }; zle-line-finish() { echoti rmkx }
        zle -N zle-line-init; zle -N zle-line-finish
        PROMPT=$'\n$(echo dir) %?\n> ' RPROMPT='%T'"#;
    is_exact_with("zsh", zsh);
}

#[test]
fn prompt_command_runs_and_may_be_replaced() {
    let profile = "HISTCONTROL=ignoreboth PROMPT_COMMAND='echo \"saw $?\"'";
    let shell = Shell::open("bash", profile);
    shell.is_exact();
    shell.world.sh("xlog --term t").shows("saw 7");
    for change in ["PROMPT_COMMAND='echo other' PS0=", "unset PROMPT_COMMAND", "source ~/.bashrc"] {
        shell.run("", change).ok().prints("");
        shell.is_exact();
    }
    shell.enter("PROMPT_COMMAND='echo typed' PS0=");
    shell.is_exact();
}

#[test]
fn vi_mode_is_survived() {
    is_exact_with("bash", "set -o vi");
    is_exact_with("zsh", "bindkey -v");
    is_exact_with("fish", "fish_vi_key_bindings");
}

#[test]
fn strict_options_are_survived() {
    is_exact_with("bash", "set -u -o noclobber");
    is_exact_with("zsh", "setopt no_unset no_clobber ksh_arrays");
}

#[test]
fn a_custom_zdotdir_is_read_and_left_alone() {
    needs("zsh");
    let world = World::new();
    world.write("../dots/.zshrc", "alias greet='echo hello'");
    let expected = format!("hello\n{}/dots\n", world.root.display());
    let run = |name: &str| format!("xrun --term {name} --shell zsh 'greet; echo $ZDOTDIR'");
    world.sh(&format!("ZDOTDIR=~/dots {}", run("given"))).ok().prints(&expected);
    world.write("../.zshenv", "ZDOTDIR=~/dots");
    world.sh(&run("set")).ok().prints(&expected);
    world.sh("cat ~/dots/.zshrc").prints("alias greet='echo hello'");
}
