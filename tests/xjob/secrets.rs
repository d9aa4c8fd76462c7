//! A secret's value is shown only in a stream and by `xlog --raw`, and is stored only in the log.

use crate::support::{World, json, needs, needs_to_be_outside_jobs};

const VALUE: &str = "made-up-token-5521";
const MASK: &str = "******************";
/// Only the calls that begin with this have the variable, so no reader does.
const GIVEN: &str = "DEPLOY_TOKEN=made-up-token-5521";

#[track_caller]
fn assert_only_logs_hold(world: &World, value: &str) {
    let others = "--exclude output.log --devices skip";
    world.sh(&format!("grep -rlF {others} -e '{value}' $XJOB_HOME")).exits(1).prints("");
}

#[test]
fn every_view_of_the_output_is_masked_for_a_reader_without_the_variable() {
    let world = World::new();
    let line = format!("with {MASK} now");
    let job = "'seq 3; echo with $DEPLOY_TOKEN now; echo $DEPLOY_TOKEN >&2; exit 1'";
    world.sh(&format!("{GIVEN} xrun {job}")).exits(1).shows(&line).hides("made");
    world.sh(&format!("{GIVEN} xbg -n job --split {job}; xcheck job --wait --peek")).shows(&line);
    for call in [
        "xcheck --events --json",
        "xcheck job --json --owner other",
        "xcheck job --follow --from-start",
        "xlog job",
        "xlog job --json --stdout",
        "xlog job -n -t",
        "xlog job --preview 200",
        "xlog job --tail 2 --follow",
        "xjob context job",
    ] {
        world.sh(call).shows(&line).hides("made");
    }
    world.sh("xlog job --stdout --offset 15 --limit 8").shows("****").hides("up-");
    assert_only_logs_hold(&world, VALUE);
}

#[test]
fn a_stream_and_the_raw_log_are_exact() {
    let world = World::new();
    world.sh(&format!("{GIVEN} xrun printenv DEPLOY_TOKEN | cat")).prints(format!("{VALUE}\n"));
    world.sh("xlog --raw").prints(format!("{VALUE}\n"));
}

#[test]
fn a_search_matches_the_real_text_and_prints_it_masked() {
    let world = World::new();
    let job =
        r#"'echo a 77; printf "\e[1mb\e[m $DEPLOY_TOKEN 88\r\n"; echo c; printf $DEPLOY_TOKEN'"#;
    world.sh(&format!("{GIVEN} xrun {job}")).ok();
    world.sh("xlog last -n -g token-55").ok().prints(format!("2:b {MASK} 88\n4:{MASK}\n"));
    world.sh("xlog last -g ^c -C 1").prints(format!("b {MASK} 88\nc\n{MASK}\n"));
    world.sh("xlog last -o -g '[0-9]+'").prints("77\n****\n88\n****\n");
    world.sh("xlog last --json -g ^b").reports(json!({ "text": format!("b {MASK} 88") }));
    world.sh("xlog last -F -g '***'").exits(1);
}

#[test]
fn a_large_log_full_of_secrets_is_masked_wherever_it_is_read() {
    let world = World::new();
    let job = r#"'seq -f "%g $DEPLOY_TOKEN" 400000'"#;
    world.sh(&format!("{GIVEN} xrun -n whole {job}")).ok().hides("made");
    world.sh("xlog whole | grep -cF \"$(xlog whole --tail 1 | cut -d' ' -f2)\"").prints("400000\n");
    world.sh("xlog whole -g '^[0-9]0000+ made'").shows(format!("300000 {MASK}\n")).hides("made");
    let id = world.run(&format!("--max-log 1M -e {GIVEN} {job}"));
    world.sh(&format!("xlog {id}")).shows("not kept").shows(format!("400000 {MASK}")).hides("made");
    let kept = world.sh(&format!("du -k $XJOB_HOME/jobs/{id}/output.masks | cut -f1")).text();
    assert!(kept.parse::<u32>().unwrap() < 2048, "the masks outgrow the log's cap: {kept} KiB");
}

#[test]
fn a_value_is_masked_however_the_writes_split_it() {
    let world = World::new();
    let halves =
        "printf 'is %s' ${DEPLOY_TOKEN:0:9}; read; echo other >&2; read; echo ${DEPLOY_TOKEN:9}";
    world.write("halves", halves);
    let id = world
        .sh(&format!("{GIVEN} xbg --split --stdin open --wake '^is ' --script halves"))
        .hides("made")
        .text();
    world.sh(&format!("xcheck {id}")).exits(75).prints("is ");
    world.sh(&format!("xlog {id} -g made; xcheck {id} --from-start --wake made")).hides("made");
    world.sh(&format!("xsend {id} on; xcheck {id} --wake other")).ok().hides("made");
    world.sh(&format!("xsend {id} on; xcheck {id} --wait")).ok().hides("oken");
    world.sh(&format!("xlog {id} --stdout")).prints(format!("is {MASK}\n"));

    let coloured = "'printenv DEPLOY_TOKEN | grep --color=always -e up -e ma'";
    world.sh(&format!("{GIVEN} xrun {coloured}")).prints(format!("{MASK}\n"));
    world.sh(&format!("{GIVEN} xrun 'printf ${{DEPLOY_TOKEN:0:12}}'")).prints(&MASK[..12]);
}

#[test]
fn text_that_only_begins_like_a_value_is_shown() {
    let world = World::new();
    let id = world
        .sh(&format!("{GIVEN} xbg --wake it 'printf \"it is made\"; read <go; echo here'"))
        .text();
    world.sh(&format!("echo >go; xcheck {id} --wait")).ok().prints("it is madehere\n");
    world.sh(&format!("{GIVEN} xrun printf made-")).prints("made-");
}

#[test]
fn a_key_of_many_lines_is_masked_on_a_terminal() {
    let world = World::new();
    let given = r"SIGNING_KEY=$'MADE-UP-LINE-1\nMADE-UP-LINE-2'";
    let masked = "**************\n**************\n";
    world.sh(&format!("{given} xrun --tty printenv SIGNING_KEY")).prints(masked);
    world.sh("xlog --screen").shows(masked).hides("MADE");
}

#[test]
fn a_secret_may_come_from_anywhere_and_have_any_name() {
    let world = World::new();
    world.write("vars", format!("{GIVEN}\n"));
    world.write("../.bash_profile", format!("export {GIVEN}"));
    world.write("show", "echo $DEPLOY_TOKEN$OTHER");
    for call in [
        format!("xrun -e {GIVEN} sh show"),
        "xrun --env-file vars sh show".into(),
        "xrun --login --shell bash sh show".into(),
        format!("xrun '{GIVEN} sh show'"),
        format!("xrun env {GIVEN} sh show"),
        format!("XJOB_ENV={GIVEN} xrun sh show"),
        format!("OTHER={VALUE} xrun --secret OTHER sh show"),
        format!("OTHER={VALUE} XJOB_SECRETS=PIN,OTHER xrun sh show"),
    ] {
        world.sh(&call).ok().prints(format!("{MASK}\n"));
    }
    world.sh(&format!("XJOB_ENV={GIVEN} xjob config")).shows("DEPLOY_TOKEN=***").hides("made");
    world
        .sh("DB_PASSWORD=postgres SSH_KEY=/etc/ssh/key xrun 'echo $DB_PASSWORD $SSH_KEY'")
        .prints("postgres /etc/ssh/key\n");
    assert_only_logs_hold(&world, VALUE);
}

#[test]
fn a_command_a_match_a_url_and_a_survivor_are_masked() {
    let world = World::new();
    let job = format!(
        "\"echo at http://localhost:1/?t={VALUE}; (exec -a 'sleep {VALUE}' env -i sleep 300) & sh -c 'sleep 300; :' {VALUE} &\""
    );
    world.sh(&format!("{GIVEN} xrun -n job --wake 'at .*5521' {job}")).says("?t=***").hides("made");
    world.sh("xcheck job --wait --from-start --wake 'at .*5521'").says("?t=***").hides("made");
    world
        .sh("xcheck job --wait; xcheck --json; xcheck; xcheck job --url")
        .shows("sleep 300; : ***")
        .hides("made");
    world.sh(r#"A_TOKEN="it's made up" bash -c 'xrun --json echo "$A_TOKEN"'"#).hides("made");
    world.sh(&format!("{GIVEN} xrun --argv {VALUE}")).exits(127).hides("made");
    assert_only_logs_hold(&world, VALUE);
}

#[test]
fn a_request_a_reviewer_and_the_decision_log_get_no_value() {
    needs_to_be_outside_jobs();
    let world = World::new();
    let reviewer = format!("cat >{}/asked; echo {{}}", world.project.display());
    world.write(&world.config, format!("mode = 'smart'\nreviewer.command = '{reviewer}'"));
    let call = |value| format!("export DEPLOY_TOKEN={value}; xrun ./deploy \"$DEPLOY_TOKEN\"");
    world.sh(&call(VALUE)).exits(76).hides("made");
    world.sh("xgate pending; cat asked").shows("./deploy '***'").hides("made");
    world.sh("xgate approve req1").ok();
    world.sh(&call("made-up-token-other")).exits(76).says("req2");
    world.sh(&call(VALUE)).exits(127);
    world.sh("xgate log").shows("deploy").hides("made");
    assert_only_logs_hold(&world, "made-up");
}

#[test]
fn a_stored_hash_differs_between_job_directories() {
    let key = || {
        let world = World::new();
        world.sh(&format!("xrun --mode ask -e {GIVEN} true")).exits(76);
        world.sh("xgate pending --json").json()["values_key"].clone()
    };
    assert_ne!(key(), key());
}

#[test]
fn a_named_terminal_masks_what_its_profile_and_its_commands_set() {
    for shell in ["bash", "zsh", "fish"] {
        needs(shell);
        let world = World::new();
        world.write(&world.config, "shell_start_timeout = 'never'");
        world.write("../.local/share/fish/generated_completions/none", "");
        for file in ["../.bashrc", "../.zshrc", "../.config/fish/config.fish"] {
            world.write(file, format!("export {GIVEN}"));
        }
        world.write("keys", "export API_KEY=made-up-key-90417");
        let run = |text: &str| world.sh(&format!("xrun --term t --shell {shell} '{text}'")).ok();
        run("echo $DEPLOY_TOKEN").prints(format!("{MASK}\n"));
        run("source ./keys");
        run("echo $API_KEY").shows("****").hides("made");
        run("export DB_PASSWORD=made-up-pass-3368; echo $DB_PASSWORD").shows("****").hides("made");
        world.sh("xlog --term t; xstop --term t").shows(MASK).hides("made");
        run("true");
        world.sh("xlog --term t; xcheck --all --json").shows(MASK).hides("made");
        assert_only_logs_hold(&world, "made-up");
    }
}

#[test]
fn a_log_whose_masks_are_garbled_is_not_shown() {
    let world = World::new();
    let id = world.run(&format!("-e {GIVEN} printenv DEPLOY_TOKEN"));
    world.write(world.job_folder(&id).join("output.masks"), "x".repeat(24));
    world.sh("xlog").exits(2).says("--raw").hides("made");
    world.sh("xlog --raw").ok().shows(VALUE);
}

#[test]
fn commands_that_differ_only_in_a_secret_are_not_the_same() {
    let world = World::new();
    let id = world.bg("-n web 'A_TOKEN=made-up-1 sleep 300'");
    world.sh("xbg -n web --reuse 'A_TOKEN=made-up-2 sleep 300'").exits(125);
    world.sh("xbg -n web --reuse 'A_TOKEN=made-up-1 sleep 300'; xstop web").ok().shows(&id);
    world.write("check", "exit 3");
    world.sh("xrun 'A_TOKEN=made-up-1 sh check'").exits(3);
    world.write("check", "");
    world.sh("xrun 'A_TOKEN=made-up-2 sh check'; xcheck --green").exits(1);
    world.sh("xrun 'A_TOKEN=made-up-1 sh check'; xcheck --green").ok();
}
