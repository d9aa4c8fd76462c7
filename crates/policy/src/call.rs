//! What is judged: a command, and the options around it that run or change something else.

#[derive(Clone, Debug)]
pub enum Command {
    Shell(String),
    Argv(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub command: Command,
    /// The shell for shell text, by name or path, unless it is the usual bash.
    pub shell: Option<String>,
    /// Where it runs, from the caller's folder.
    pub folder: Option<String>,
    pub variables: Vec<(String, String)>,
    /// Shell text that runs beside it, as for `--notify` and `--wake-cmd`.
    pub helpers: Vec<String>,
    /// It stops a job first, as `--replace` does.
    pub stops_job: bool,
    /// Options that open its sandbox up, such as `--mount DIR`.
    pub widenings: Vec<String>,
    pub elsewhere: Option<Elsewhere>,
    /// The variables that `--secret` names. They change no verdict, only what is said of it.
    pub secret_names: Vec<String>,
}

/// The values of `--on`, `--remote-dir` and `--on-arg`.
#[derive(Clone, Debug)]
pub struct Elsewhere {
    pub on: String,
    pub folder: Option<String>,
    pub arguments: Vec<String>,
}

impl Call {
    /// The command's text or words, and its helpers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let own = match &self.command {
            Command::Shell(text) => std::slice::from_ref(text),
            Command::Argv(words) => words,
        };
        own.iter().chain(&self.helpers).map(String::as_str)
    }
}

impl From<Command> for Call {
    fn from(command: Command) -> Self {
        Self {
            command,
            shell: None,
            folder: None,
            variables: Vec::new(),
            helpers: Vec::new(),
            stops_job: false,
            widenings: Vec::new(),
            elsewhere: None,
            secret_names: Vec::new(),
        }
    }
}
