//! Calling kubectl about one attempt's objects.

use super::manifest::LABEL;
use crate::client::{self, Answer, Client};
use crate::driver::Assignment;
use crate::link::{Link, Result};
use serde_json::Value;
use std::process::Command;
use std::time::Duration;

pub const LONGEST_CALL: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub struct Kubectl<'a>(pub &'a Assignment);

impl Kubectl<'_> {
    pub fn command(self, link: &Link, words: &[&str]) -> Command {
        let mut command = client::command(&self.0.destination, "kubectl");
        command.args(&self.0.destination.arguments).args(&link.address.scope);
        command
            .args(self.0.place().map(|namespace| format!("--namespace={namespace}")))
            .args(words);
        // A `kuberc` file may make `delete` ask, or give a verb other defaults.
        command.env("KUBERC", "off");
        command
    }

    pub fn call(self, link: &mut Link, words: &[&str]) -> Result<Answer> {
        link.call(self.command(link, words), &[], LONGEST_CALL)
    }

    pub fn start(self, link: &Link, words: &[&str]) -> Result<Client> {
        let mut client = Client::start(self.command(link, words))?;
        client.channel.close_output();
        Ok(client)
    }

    pub fn selector(self) -> String {
        format!("--selector={LABEL}={}", self.0.name)
    }

    /// The object goes through stdin, so that no value is on a command line.
    pub fn create(self, link: &mut Link, object: &Value) -> Result<Answer> {
        let command =
            self.command(link, &["create", "--filename=-", "--validate=false", "--output=json"]);
        link.call(command, object.to_string().as_bytes(), LONGEST_CALL)
    }

    /// Keeps all later calls on the context and the namespace that are the user's defaults now. In
    /// another cluster the Job would seem to have gone.
    pub fn pin(self, link: &mut Link) -> Result<()> {
        let command = self.command(link, &["config", "view", "--minify", "--output=json"]);
        let view = link.call_before_submitting(command, LONGEST_CALL)?;
        // Inside a pod there is no context, and none is needed.
        let view: Value = serde_json::from_slice(&view.output).unwrap_or_default();
        let Some(name) = view["contexts"][0]["name"].as_str() else { return Ok(()) };
        let mut scope = vec![format!("--context={name}")];
        let is_given = |it: &String| it.starts_with("-n") || it.starts_with("--namespace");
        if !self.0.destination.arguments.iter().any(is_given) {
            let namespace = view["contexts"][0]["context"]["namespace"].as_str();
            scope.push(format!("--namespace={}", namespace.unwrap_or("default")));
        }
        link.place(|address| address.scope = scope)
    }
}

impl Answer {
    /// The server has said this word, such as `NotFound`.
    pub fn is_error(&self, reason: &str) -> bool {
        !self.has_succeeded && self.complaint.contains(&format!("({reason})"))
    }

    /// The server has answered no, so the request has had no effect.
    pub fn is_refusal(&self) -> bool {
        const SIGNS: [&str; 4] =
            ["is invalid", "forbidden", "denied the request", "must be logged in"];
        ["Forbidden", "NotFound", "BadRequest", "Invalid"]
            .iter()
            .any(|reason| self.is_error(reason))
            || !self.has_succeeded && SIGNS.iter().any(|sign| self.complaint.contains(sign))
    }
}
