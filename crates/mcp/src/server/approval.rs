//! Putting a pending request to the user through the client.
//!
//! The answer is recorded as `xgate approve` would record it, and the call is then judged anew. So
//! an answer is good for that exact call, once.

use super::Context;
use crate::exchange::{Order, Reply};
use rmcp::model::{
    ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    InputRequest, InputRequiredResult, InputResponses, ProtocolVersion, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use serde_json::json;
use std::collections::BTreeMap;
use std::time::Duration;
use tokio::sync::Mutex;
use xjob_common::{Error, ErrorKind, Result};
use xjob_harness::Harness;
use xjob_ops::Caller;
use xjob_ops::gate::Answer;
use xjob_ops::gate::remembered::Scope;
use xjob_ops::gate::requests::{self, Request, RequestId};
use xjob_sys::Ignore;

/// After this the call comes back, and its request stays pending.
const TIME_TO_ANSWER: Duration = Duration::from_secs(10 * 60);
const MOST_AWAITED: usize = 64;

const CHOICES: [(&str, &str, Answer); 4] = [
    ("no", "No", Answer::No),
    ("once", "Once", Answer::Once),
    ("owner", "Remember for this owner", Answer::Remember(Scope::Owner)),
    ("always", "Remember always", Answer::Remember(Scope::Always)),
];

pub struct Approvals {
    caller: Caller,
    /// The questions that a client has been sent away with, and the call that each is about.
    awaited: Mutex<BTreeMap<RequestId, Order>>,
}

pub enum Asked {
    Unanswered,
    Answered,
    /// From protocol 2026-07-28 on, a client brings the answer by repeating the call.
    AwaitsRetry(InputRequiredResult),
}

impl Approvals {
    pub fn new(caller: Caller) -> Self {
        Self { caller, awaited: Mutex::default() }
    }

    pub async fn ask(&self, reply: &Reply, order: &Order, context: &Context) -> Result<Asked> {
        let Some(request) = self.askable(reply, context) else { return Ok(Asked::Unanswered) };
        let question = self.question(&request)?;
        if context.protocol_version().is_some_and(|it| it >= ProtocolVersion::V_2026_07_28) {
            let mut awaited = self.awaited.lock().await;
            if awaited.len() >= MOST_AWAITED {
                awaited.pop_first();
            }
            awaited.insert(request.id, order.clone());
            let questions = [(request.id.to_string(), InputRequest::Elicitation(question))];
            return Ok(Asked::AwaitsRetry(InputRequiredResult::from_input_requests(
                questions.into(),
            )));
        }
        match elicit(question, context).await.and_then(|result| answer_in(&result, order)) {
            Some(answer) => self.record(request.id, answer).await.map(|()| Asked::Answered),
            None => Ok(Asked::Unanswered),
        }
    }

    /// Only a response to a question that this server has put about this very call counts.
    /// Returns the request that it is for, if there was one.
    pub async fn take_responses(
        &self,
        order: &Order,
        responses: Option<InputResponses>,
    ) -> Result<Option<RequestId>> {
        let mut awaited = self.awaited.lock().await;
        let found = responses.into_iter().flatten().find_map(|(key, response)| {
            let id = key.parse().ok().filter(|id| awaited.get(id) == Some(order))?;
            Some((id, response))
        });
        let Some((id, response)) = found else { return Ok(None) };
        awaited.remove(&id);
        drop(awaited);
        if let Some(answer) =
            serde_json::from_value(response).ok().and_then(|it| answer_in(&it, order))
        {
            self.record(id, answer).await?;
        }
        Ok(Some(id))
    }

    fn askable(&self, reply: &Reply, context: &Context) -> Option<Request> {
        let id: RequestId = reply.request()?.parse().ok()?;
        let elicitation = context.client_capabilities()?.elicitation?;
        // A client that names no kind has forms.
        let has_forms = elicitation.form.is_some() || elicitation.url.is_none();
        if !has_forms || self.caller.is_in_a_job() {
            return None;
        }
        requests::pending(&self.caller.home).into_iter().find(|request| request.id == id)
    }

    /// The field is required and has no default, so a client that accepts unseen approves nothing.
    fn question(&self, request: &Request) -> Result<ElicitRequest> {
        let is_offered = |answer: &Answer| {
            request.question.remember.is_some() || !matches!(answer, Answer::Remember(_))
        };
        let choices = CHOICES.iter().filter(|(.., answer)| is_offered(answer));
        let (values, titles): (Vec<_>, Vec<_>) = choices.map(|choice| (choice.0, choice.1)).unzip();
        let field =
            json!({ "type": "string", "title": "Run it?", "enum": values, "enumNames": titles });
        let form =
            json!({ "type": "object", "properties": { "answer": field }, "required": ["answer"] });
        Ok(ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: request.question.describe().join("\n"),
            requested_schema: serde_json::from_value(form).map_err(std::io::Error::from)?,
        }))
    }

    async fn record(&self, id: RequestId, answer: Answer) -> Result<()> {
        let caller = self.caller.clone();
        let recording = tokio::task::spawn_blocking(move || requests::answer(&caller, id, answer));
        match recording.await.map_err(std::io::Error::from)? {
            // It was answered elsewhere meanwhile. That answer stands, unless this one is no.
            Err(error) if error.kind == ErrorKind::UnknownRequest => match answer {
                Answer::No => {
                    Err(Error::new(ErrorKind::Denied, "not run, since the answer was no"))
                }
                Answer::Once | Answer::Remember(_) => Ok(()),
            },
            recorded => recorded.map(drop),
        }
    }
}

async fn elicit(question: ElicitRequest, context: &Context) -> Option<ElicitResult> {
    let (question, options) =
        (ServerRequest::ElicitRequest(question), PeerRequestOptions::no_options());
    let mut asking = context.peer.send_cancellable_request(question, options).await.ok()?;
    tokio::select! {
        response = &mut asking.rx => return match response {
            Ok(Ok(ClientResult::ElicitResult(result))) => Some(result),
            _ => None,
        },
        () = context.ct.cancelled() => {}
        () = tokio::time::sleep(TIME_TO_ANSWER) => {}
    }
    asking.cancel(None).await.ignore("the client may have gone");
    None
}

fn answer_in(result: &ElicitResult, order: &Order) -> Option<Answer> {
    let harness = order.client.as_deref().and_then(Harness::of_mcp_client);
    match result.action {
        // Where it may ask nobody, Codex declines every form unseen.
        ElicitationAction::Decline if harness == Some(Harness::Codex) => None,
        ElicitationAction::Decline => Some(Answer::No),
        ElicitationAction::Accept => {
            let value = result.content.as_ref()?.get("answer")?;
            CHOICES.iter().find(|choice| value == choice.0).map(|choice| choice.2)
        }
        _ => None,
    }
}
