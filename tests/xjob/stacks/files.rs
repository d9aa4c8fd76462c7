//! Reading a stack from `.xjob.toml` or a Procfile.

use crate::support::World;

#[test]
fn bad_input_starts_nothing_and_the_error_has_the_file_and_the_line() {
    let world = World::new();
    for (table, line, problem) in [
        ("command = 'true'\nafter = ['b']", 6, "job `b` waits for itself"),
        (
            "command = 'true'\nafter = 'c'\n[jobs.c]\ncommand = 'true'\nafter = 'b'",
            9,
            "b -> c -> b",
        ),
        ("command = 'true'\nafter = ['A']", 6, "no job `A`; did you mean `a`?"),
        ("command = 'true'\nwake_ulr = true", 6, "the nearest is `wake_url`"),
        ("command = 'true'\nretry = 'often'", 6, "expected a number, or always"),
        ("command = 'true'\nwake = '('", 6, "wake: "),
        ("command = 'true'\nspare = 'tmux'", 6, "set it in your own"),
        ("command = 'true'\nmode = 'off'", 6, "no key `mode`"),
        ("command = 'true'\ncwd = 'nowhere'", 4, "cannot run in"),
        ("command = ''", 5, "it is empty"),
        ("once = true", 4, "has no `command`"),
    ] {
        world
            .write(".xjob.toml", format!("[jobs.a]\ncommand = 'touch ran'\n\n[jobs.b]\n{table}\n"));
        world.sh("xjob up").exits(125).says(format!(".xjob.toml:{line}: ")).says(problem);
    }
    world.sh("xcheck --all -q").prints("");
    world.sh("xrun true").ok().says_nothing();
    world.write(".xjob.toml", "[jobs.api]\ncommand = 'true'");
    world.sh("xjob up apj").exits(125).says("did you mean `api`?");
    world.sh("xjob down apj").exits(125).says("did you mean `api`?");
    world.sh("rm .xjob.toml; xjob up").exits(125).says("no stack");
    world.sh("xjob down").exits(125).says("no stack");
}

#[test]
fn keys_are_the_flags_and_paths_start_at_the_root() {
    let world = World::new();
    world.write("vars", "FROM_FILE=file");
    world.write("sub/keep", "");
    world.write(
        ".xjob.toml",
        "\u{feff}[Jobs.show]\r\nCommand = ['sh', '-c', 'echo $A $B $FROM_FILE ${PWD##*/}']\r\nonce = 'yes'\r\n\
         cwd = 'sub'\r\nenv-file = 'vars'\r\nenv = { A = 1, B = '--x $y' }\r\ntimeout = 30\r\npin = false\r\n",
    );
    world.sh("mkdir far; cd far; xjob up").ok();
    world.sh("xlog show").prints("1 --x $y file sub\n");
}

#[test]
fn no_key_loosens_the_users_settings() {
    let world = World::new();
    world.write(&world.config, "max_log = '64k'\n[queue.q]\nslots = 1");
    let job = "command = 'seq 100000'\nonce = true\nmax_log = '1G'\nqueue = 'q:9'";
    world.write(".xjob.toml", format!("[jobs.a]\n{job}"));
    world.bg("--queue q 'read <go'");
    world.sh("xjob up --max-wait 0").exits(75).says("2nd in queue q");
    world.sh("echo >go; xcheck --wait a").ok();
    assert_ne!(world.report("a")["dropped_bytes"], 0);

    world.write(&world.config, "sandbox = 'os'");
    world.write(".xjob.toml", "[jobs.a]\ncommand = 'true'\nmount = '/'");
    world.sh("xjob up").exits(125).says("cannot open up the sandbox");
}

#[test]
fn a_procfile_works_however_it_was_saved() {
    let clean = "web: cat released; echo $GREETING $PORT; sleep 300\nworker: echo $PORT; sleep 300\nrelease: echo done >released\n";
    let saved = format!("\u{feff}# processes\r\n\r\n  {}\r\n", clean.replace('\n', " \r\n\r\n"));
    for text in [clean, &saved] {
        let world = World::new();
        world.write("Procfile", text);
        world.write(".env", "GREETING=hello\nPORT=5000\n");
        world.sh("xjob up").ok();
        let [web, worker] =
            ["web", "worker"].map(|it| world.sh(&format!("xcheck {it} --port")).text());
        assert_ne!(web, worker);
        world.sh("xcheck web --wake hello").ok().prints(format!("done\nhello {web}\n"));
        world.sh("xjob down").ok();
        world.assert_nothing_is_left();
    }
}

#[test]
fn a_bad_procfile_starts_nothing() {
    let world = World::new();
    for (text, problem) in
        [("a: true\nnpm start", "such as `web: npm start`"), ("a: true\na: true", "rename one")]
    {
        world.write("Procfile.dev", text);
        world
            .sh("xjob up --procfile Procfile.dev")
            .exits(125)
            .says("Procfile.dev:2: ")
            .says(problem);
    }
    world.sh("xjob up --procfile none").exits(125).says("there is no file none");
    world.sh("xcheck --all -q").prints("");
}
