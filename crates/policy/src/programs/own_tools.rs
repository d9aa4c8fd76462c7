//! xjob's own tools.

use super::options::{Operands, Program, has};
use super::table::reads;
use super::{Effects, Inner, Runs, taint_of};
use crate::Class;
use crate::argument::Argument;
use crate::names::{plain_name, system_name};

/// The shell of a call that names none.
const USUAL_SHELL: &str = if cfg!(windows) { "pwsh" } else { "bash" };

/// An option that is missing here makes a nested call ask.
#[rustfmt::skip]
const START: Program = reads("xrun xbg", Operands::Text)
    .flags("-hV --argv --clean-env --pipefail --reuse --replace --split --pin --wake-url --expect-quiet --may-fail --no-wait --json --tty --login --wrapped")
    .values("-cCenpt --cwd --env --env-file --secret --script --shell --name --profile --timeout --grace --stop-signal --spare --encoding --stdin --tie --max-log \
        --wake --fail-on --wake-port --wake-cmd --quiet-after --stuck-after --notify --bg-after --max-wait --preview \
        --excerpt --owner --mode --ask-wait --term --sandbox --net --mount --image --memory --cpus --pids --publish \
        --after --free-port --retry --retry-delay --queue --max-memory --on --remote-dir --gpus --on-arg");

const CHECK: Program = reads("xcheck", Operands::Text).values("--wake-cmd --wake --fail-on");
const SHARED: Program = reads("xjob xgate", Operands::Text).flags("-hV --json").values("--owner");

/// A job's command and the options around it, from a call itself or from one inside a command.
pub struct Launch {
    pub command: Runs,
    pub shell: Option<Argument>,
    pub folder: Option<Argument>,
    /// Each as `NAME=VALUE`.
    pub variables: Vec<Argument>,
    pub has_variable_file: bool,
    pub helpers: Vec<Argument>,
    pub stops_job: bool,
    /// It mounts a folder or picks an image.
    pub widens_sandbox: bool,
    /// The value of `--on`.
    pub on: Option<Argument>,
    /// Those could make the engine's client run anything, as ssh's `ProxyCommand` does.
    pub has_client_arguments: bool,
}

impl Launch {
    pub fn into_inner(self) -> Vec<Inner> {
        let from_file = self
            .has_variable_file
            .then(|| "a file sets variables, which can change what runs".into());
        let widening =
            self.widens_sandbox.then(|| "a mount or an image opens its sandbox up".into());
        let for_client =
            self.has_client_arguments.then(|| "--on-arg can change what the client runs".into());
        let taint = taint_of(&self.variables).or(from_file).or(widening).or(for_client);
        let inner = |runs| Inner {
            runs,
            shell: self.shell.as_ref().map(Argument::repeatable),
            folder: self.folder.as_ref().map(Argument::repeatable),
            taint: taint.clone(),
        };
        let mut all: Vec<Inner> = [self.command]
            .into_iter()
            .chain(self.helpers.into_iter().map(Runs::Text))
            .map(inner)
            .collect();
        all.extend(self.on.map(|on| Runs::Words(client_call(&on)).into()));
        all.extend(self.stops_job.then(|| Runs::Words(vec![Argument::exact("xstop")]).into()));
        let is_other_program = |shell: &Argument| {
            !system_name(shell)
                .is_some_and(|name| has("bash sh dash zsh pwsh powershell cmd", &plain_name(name)))
        };
        all.extend(
            self.shell.filter(is_other_program).map(|shell| Runs::Words(vec![shell]).into()),
        );
        all
    }
}

/// A job on another machine is also a call of the engine's client, so the rules for that hold too.
fn client_call(on: &Argument) -> Vec<Argument> {
    let (engine, place) = on.text.trim().split_once(':').unwrap_or((on.text.trim(), ""));
    let words = match &*engine.to_ascii_lowercase() {
        "ssh" if on.is_exact() => vec!["ssh", place],
        "slurm" if on.is_exact() => vec!["sbatch"],
        "kube" if on.is_exact() => vec!["kubectl", "create"],
        _ => return vec![Argument::anything()],
    };
    words.into_iter().map(Argument::exact).collect()
}

/// Returns whether the program is one of these.
pub fn examine(name: &str, arguments: &[Argument], effects: &mut Effects) -> bool {
    match name {
        "xrun" | "xbg" => start(arguments, effects),
        "xlog" => {}
        "xcheck" => {
            let parsed = CHECK.parse(arguments, false);
            // A probe is judged once more, by xcheck itself, so an unknown word need not ask here.
            effects.inner.extend(
                parsed.values("--wake-cmd").map(|probe| Inner::text(probe.clone(), USUAL_SHELL)),
            );
        }
        "xstop" | "xsend" => effects.raise(Class::Other, format!("`{name}` acts on a job")),
        "xjob" | "xgate" => with_verb(name, arguments, effects),
        _ => return false,
    }
    true
}

fn with_verb(name: &str, arguments: &[Argument], effects: &mut Effects) {
    let parsed = SHARED.parse(arguments, true);
    if parsed.unknown.is_some() || parsed.is_open {
        effects.doubt = Some(format!("an option of `{name}` that is not known"));
    }
    let Some((verb, rest)) = parsed.operands.split_first() else { return };
    match (name, verb.text.as_str()) {
        _ if !verb.is_exact() => {
            effects.escalate(Class::Dangerous, format!("`{name}` could be asked to approve"))
        }
        ("xjob", verb) if has("run bg check log stop send gate", verb) => {
            let tool = Argument::exact(format!("x{verb}"));
            effects.is_wrapper = true;
            effects.inner.push(Runs::Words([&[tool], rest].concat()).into());
        }
        ("xgate", "approve" | "allow") => {
            effects.escalate(Class::Dangerous, "a command must not approve commands".into());
        }
        ("xjob", verb @ ("top" | "mcp")) => {
            effects.escalate(Class::Dangerous, format!("`xjob {verb}` can approve commands"));
        }
        ("xjob", "setup") => {
            effects
                .escalate(Class::Dangerous, "`xjob setup` can turn the policy's hook off".into());
        }
        ("xjob", "doctor")
            if rest.iter().any(|it| !it.is_exact() || it.text.starts_with("--on")) =>
        {
            effects.escalate(Class::Other, "`xjob doctor --on` runs an engine's client".into());
        }
        (
            "xjob",
            "doctor" | "queues" | "schema" | "context" | "export" | "config" | "man"
            | "completions" | "help",
        )
        | ("xgate", "check" | "pending" | "rules" | "log" | "help") => {}
        (_, verb) => effects.raise(Class::Other, format!("`{name} {verb}` is not read-only")),
    }
}

fn start(arguments: &[Argument], effects: &mut Effects) {
    let parsed = START.parse(arguments, true);
    effects.is_wrapper = true;
    if parsed.unknown.is_some() || parsed.is_open || parsed.has("--script") {
        effects.doubt = Some("an option of `xrun` or `xbg` that hides what runs".into());
    }
    let last = |options| parsed.values(options).last().cloned();
    let command = match (last("-c"), &parsed.operands[..]) {
        (Some(text), _) => Runs::Text(text),
        (None, [text]) if !parsed.has("--argv") => Runs::Text(text.clone()),
        (None, words) => Runs::Words(words.to_vec()),
    };
    let port = |name: &Argument| match name.is_exact() {
        true => Argument::exact(format!("{}=0", name.text)),
        false => Argument::anything(),
    };
    let launch = Launch {
        command,
        shell: last("--shell").or(Some(Argument::exact(USUAL_SHELL))),
        // A named terminal may stand anywhere, and another machine's folders are not known.
        folder: parsed.has("--term --remote-dir").then(Argument::anything).or(last("-C --cwd")),
        variables: parsed
            .values("-e --env")
            .cloned()
            .chain(parsed.values("--free-port").map(port))
            .collect(),
        has_variable_file: parsed.has("--env-file"),
        helpers: parsed.values("--notify --wake-cmd").cloned().collect(),
        stops_job: parsed.has("--replace"),
        widens_sandbox: parsed.has("--mount --image"),
        on: last("--on"),
        has_client_arguments: parsed.has("--on-arg"),
    };
    effects.inner = launch.into_inner();
}
