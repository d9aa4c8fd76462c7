//! Calls that wait for a person's answer. An answer is good for one run of that exact call.

use super::decisions::{Decider, Logged};
use super::{Answer, refuse_in_a_job, remembered};
use crate::Caller;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, io};
use xjob_common::directory_key::DirectoryKey;
use xjob_common::ids::Key;
use xjob_common::store::{self, Lock};
use xjob_common::time::Timestamp;
use xjob_common::{Error, ErrorKind, Home, Owner, Result};
use xjob_policy::{Call, Class, Command, Decision, Elsewhere, Rule, Verdict};
use xjob_sys::Ignore;
use xjob_sys::bell::Bell;
use xjob_text::{Secrets, printable};

const LIFETIME: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RequestId(u64);

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "req{}", self.0)
    }
}

impl FromStr for RequestId {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_prefix("req").and_then(|number| number.parse().ok());
        number.map(Self).ok_or("expected a request's id, such as req7; `xgate pending` lists them")
    }
}

impl TryFrom<String> for RequestId {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<RequestId> for String {
    fn from(id: RequestId) -> Self {
        id.to_string()
    }
}

/// All that a person is shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub command: String,
    pub cwd: String,
    /// The options that run or change something else. Variables have only their names.
    pub options: Vec<String>,
    pub owner: Owner,
    pub project: String,
    pub class: Class,
    pub reason: String,
    pub remember: Option<Rule>,
    /// Stands for what is never stored: the variables' values, and the secrets in the command.
    pub values_key: String,
    /// What `values_key` is made from, once the question becomes a request.
    #[serde(skip)]
    unkeyed: Option<Key>,
}

impl Question {
    pub(super) fn about(
        caller: &Caller,
        call: &Call,
        verdict: &Verdict,
        secrets: &Secrets,
    ) -> Result<Self> {
        let cwd = call
            .folder
            .clone()
            .map_or_else(|| caller.folder().map(|it| it.to_string_lossy().into_owned()), Ok)?;
        let mut options = Vec::from_iter(call.shell.iter().map(|shell| format!("--shell {shell}")));
        options.extend(call.variables.iter().map(|(name, _)| format!("sets {name}")));
        options
            .extend(call.helpers.iter().map(|text| format!("also runs: {}", secrets.mask(text))));
        options.extend(call.widenings.iter().cloned());
        if let Some(Elsewhere { on, folder, arguments }) = &call.elsewhere {
            options.push(format!("--on {on}"));
            options.extend(folder.iter().map(|folder| format!("--remote-dir {folder}")));
            options.extend(arguments.iter().map(|it| format!("--on-arg {}", secrets.mask(it))));
        }
        options.extend(call.stops_job.then(|| "stops the job of that name first".into()));
        let mut values: Vec<&str> =
            call.variables.iter().map(|(_, value)| value.as_str()).collect();
        values.extend(call.texts().filter(|text| secrets.mask(text) != *text));
        Ok(Self {
            command: match &call.command {
                Command::Shell(text) => secrets.mask(text),
                Command::Argv(words) => {
                    let masked: Vec<String> = words.iter().map(|word| secrets.mask(word)).collect();
                    xjob_policy::join(masked.iter().map(String::as_str))
                }
            },
            cwd,
            options,
            owner: caller.owner()?,
            project: caller.project()?.as_str().into(),
            class: verdict.class,
            reason: verdict.reason.clone(),
            remember: verdict.remember.clone(),
            values_key: Key::of(&[]).to_string(),
            unkeyed: (!values.is_empty()).then(|| Key::of(&values)),
        })
    }

    /// Makes it fit to be stored or looked up. A plain hash would let a guess at a value be checked.
    pub(super) fn keyed(mut self, home: &Home) -> Result<Self> {
        if let Some(unkeyed) = self.unkeyed.take() {
            self.values_key = locked(home, || {
                let key = DirectoryKey::of(home)?;
                migrate(home, &key).map(|()| key.hash(unkeyed))
            })?;
        }
        Ok(self)
    }

    /// The whole command, with every line of it marked so that none can pass for the tool's own.
    pub fn describe(&self) -> Vec<String> {
        let mut lines = vec![format!("This needs approval: {}", self.reason)];
        lines.extend(self.command.split('\n').map(|line| format!("  | {line}")));
        lines.push(format!("  in {}", self.cwd));
        lines.extend(self.options.iter().map(|option| format!("  {option}")));
        lines.extend(self.remember.as_ref().map(|rule| match rule {
            Rule::Prefix(prefix) => {
                format!("  remembering allows every command that starts with `{prefix}`")
            }
            Rule::Exact(_) => "  remembering allows exactly this command".into(),
        }));
        lines.iter().map(|line| printable(line)).collect()
    }

    fn identity(&self) -> Vec<&str> {
        let own = [&*self.command, &self.cwd, self.owner.as_str(), &self.values_key];
        own.into_iter().chain(self.options.iter().map(String::as_str)).collect()
    }

    fn file(&self, home: &Home) -> PathBuf {
        folder(home).join(format!("{}.json", Key::of(&self.identity())))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub id: RequestId,
    pub asked_at: Timestamp,
    #[serde(flatten)]
    pub question: Question,
    /// Null until it has been answered.
    pub approved: Option<bool>,
}

pub(super) enum Standing {
    Open(RequestId),
    /// The answer has been used up.
    Answered(RequestId, bool),
}

fn folder(home: &Home) -> PathBuf {
    home.gate().join("requests")
}

/// Runs `change` while no other call can change requests or rules.
pub(super) fn locked<T>(home: &Home, change: impl FnOnce() -> io::Result<T>) -> Result<T> {
    let hold = || -> io::Result<File> {
        home.prepare()?;
        store::create_folder(&folder(home))?;
        let lock = store::open(&home.gate().join("lock"))?;
        store::lock(&lock, Lock::Exclusive).map(|()| lock)
    };
    hold().and_then(|_held| change()).map_err(|error| home.unusable(&error))
}

/// Gives a keyed hash to the requests that were stored with a plain one, so that they still count.
fn migrate(home: &Home, key: &DirectoryKey) -> io::Result<()> {
    for (file, mut request) in stored(home) {
        let unkeyed = request.question.values_key.parse().ok().filter(|&it| it != Key::of(&[]));
        if let Some(unkeyed) = unkeyed {
            request.question.values_key = key.hash(unkeyed);
            store::replace(&request.question.file(home), &store::json_line(&request)?)?;
            store::remove(&file)?;
        }
    }
    Ok(())
}

pub fn listen(home: &Home) -> Result<Bell> {
    locked(home, || store::open_bell(&home.gate().join("bell")))
}

pub(super) fn ring(home: &Home) {
    Bell::ring(&home.gate().join("bell"));
}

/// One that has expired is removed.
fn read(file: &PathBuf) -> Option<Request> {
    let request: Request = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    if Timestamp::now().since(request.asked_at) > LIFETIME {
        store::remove(file).ignore("it counts as gone all the same");
        return None;
    }
    Some(request)
}

fn standing(home: &Home, question: &Question) -> io::Result<Option<Standing>> {
    let file = question.file(home);
    match read(&file).filter(|request| request.question.identity() == question.identity()) {
        Some(Request { id, approved: Some(is_approved), .. }) => {
            store::remove(&file).map(|()| Some(Standing::Answered(id, is_approved)))
        }
        request => Ok(request.map(|request| Standing::Open(request.id))),
    }
}

pub(super) fn take_answer(home: &Home, question: &Question) -> Result<Option<(RequestId, bool)>> {
    Ok(match locked(home, || standing(home, question))? {
        Some(Standing::Answered(id, is_approved)) => Some((id, is_approved)),
        _ => None,
    })
}

/// The answer stays for the call that will use it up.
pub(super) fn approval(home: &Home, question: &Question) -> Option<RequestId> {
    let request = read(&question.file(home))?;
    (request.approved == Some(true) && request.question.identity() == question.identity())
        .then_some(request.id)
}

/// Uses up the approvals of all these questions, unless another call has used one meanwhile.
pub(crate) fn use_up(home: &Home, questions: &[Question]) -> Result<()> {
    let take = || {
        let are_there = questions.iter().all(|question| approval(home, question).is_some());
        let mut questions = questions.iter().filter(|_| are_there);
        questions.try_for_each(|question| standing(home, question).map(drop)).map(|()| are_there)
    };
    match questions.is_empty() || locked(home, take)? {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::Busy, "another call has used an approval; try again")),
    }
}

/// Asking again gives the same request.
pub(super) fn open(home: &Home, question: &Question) -> Result<Standing> {
    locked(home, || {
        if let Some(standing) = standing(home, question)? {
            return Ok(standing);
        }
        // Listing removes the expired ones, which would otherwise pile up where nobody answers.
        pending(home);
        let id = RequestId(store::count_one(&home.gate().join("serial"))?);
        let request =
            Request { id, asked_at: Timestamp::now(), question: question.clone(), approved: None };
        store::replace(&question.file(home), &store::json_line(&request)?)?;
        ring(home);
        Ok(Standing::Open(id))
    })
}

/// A call that still waits for this request is woken, and makes it anew.
pub(super) fn withdraw(home: &Home, question: &Question) -> Result<()> {
    if locked(home, || Ok(store::remove(&question.file(home)).is_ok()))? {
        ring(home);
    }
    Ok(())
}

fn stored(home: &Home) -> Vec<(PathBuf, Request)> {
    let files =
        fs::read_dir(folder(home)).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = files.filter(|file| file.extension().is_some_and(|end| end == "json"));
    files.filter_map(|file| read(&file).map(|request| (file, request))).collect()
}

/// Everyone's, oldest first.
pub fn pending(home: &Home) -> Vec<Request> {
    let all = stored(home).into_iter().map(|(_, request)| request);
    let mut open: Vec<Request> = all.filter(|request| request.approved.is_none()).collect();
    open.sort_by_key(|request| request.id);
    open
}

pub fn answer(caller: &Caller, id: RequestId, answer: Answer) -> Result<Request> {
    let home = &caller.home;
    if answer != Answer::No {
        refuse_in_a_job(caller)?;
    }
    let unknown = || {
        Error::new(
            ErrorKind::UnknownRequest,
            format!("no request {id} is open; `xgate pending` lists them"),
        )
    };
    let mut request =
        pending(home).into_iter().find(|request| request.id == id).ok_or_else(unknown)?;
    request.approved = Some(answer != Answer::No);
    let question = &request.question;
    match (answer, &question.remember) {
        (Answer::Remember(scope), Some(rule)) => {
            remembered::add(home, rule.clone(), scope.of(&question.owner))?;
            withdraw(home, question)?;
        }
        (Answer::Remember(_), None) => {
            let reason = &question.reason;
            return Err(Error::usage(format!(
                "no rule may cover {id} ({reason}); approve it without --remember"
            )));
        }
        _ => {
            let file = question.file(home);
            let is_still_open =
                || read(&file).is_some_and(|now| now.id == id && now.approved.is_none());
            let record = || store::replace(&file, &store::json_line(&request)?);
            locked(home, || is_still_open().then(record).transpose())?.ok_or_else(unknown)?;
        }
    }
    let decision = if answer == Answer::No { Decision::Deny } else { Decision::Allow };
    let rule = question
        .remember
        .as_ref()
        .filter(|_| matches!(answer, Answer::Remember(_)))
        .map(Rule::to_string);
    Logged::now(question, decision, Decider::Person, rule.as_deref(), Some(id)).append(home);
    ring(home);
    Ok(request)
}
