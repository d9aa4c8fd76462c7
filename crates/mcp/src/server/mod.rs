//! The protocol's side: listing the tools, and seeing each call through.

mod approval;
mod connection;
mod dispatch;

use crate::catalogue;
use crate::exchange::{Order, Reply};
use approval::{Approvals, Asked};
use connection::Connection;
use dispatch::Dispatcher;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::convert::Infallible;
use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};
use xjob_common::units::rough_duration;
use xjob_common::{Context as _, Error, ErrorKind, Result};
use xjob_ops::Caller;
use xjob_sys::Ignore;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

type Context = RequestContext<RoleServer>;

/// Serves until stdin ends. With `worker_arguments`, this program must call [`crate::work`].
pub fn serve(caller: Caller, worker_arguments: Vec<OsString>) -> Result<()> {
    let program = std::env::current_exe()
        .context(ErrorKind::Io, || "cannot find this program's own file".into())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let (near, far) = tokio::io::duplex(64 << 10);
        let reading = tokio::spawn(connection::pass_on_stdin(near));
        let (connection, hang_up) = Connection::new(far);
        let server = Server {
            dispatcher: Arc::new(Dispatcher {
                program,
                folder: caller.folder().ok().map(Into::into),
                arguments: worker_arguments,
                hang_up,
                next: None.into(),
            }),
            approvals: Approvals::new(caller),
        };
        let served = match server.serve(connection).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        reading.abort();
        reading.await.unwrap_or(Ok(())).map_err(|error| error.to_string()).and(served)
    });
    // A read of stdin cannot be cancelled, and must not be waited for.
    runtime.shutdown_background();
    outcome.map_err(|problem| {
        let problem = xjob_text::clip(&problem, 300);
        Error::new(ErrorKind::Io, format!("the client did not speak MCP: {problem}"))
    })
}

struct Server {
    dispatcher: Arc<Dispatcher>,
    approvals: Approvals,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("xjob", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalogue::TOOLS.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if catalogue::TOOLS.iter().all(|tool| tool.name != request.name) {
            let name = xjob_text::clip(&request.name, 80);
            let message = format!("there is no tool `{name}`; tools/list gives them");
            return Err(ErrorData::invalid_params(message, None));
        }
        Ok(tokio::select! {
            response = self.see_through(request, &context) => response.unwrap_or_else(|error| complete(error.into())),
            never = report_progress(&context) => match never {},
        })
    }
}

impl Server {
    async fn see_through(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse> {
        let order = Order {
            tool: request.name.into(),
            arguments: request.arguments.unwrap_or_default(),
            client: context.client_info().map(|client| client.name),
        };
        let responded = self.approvals.take_responses(&order, request.input_responses).await?;
        let mut asked = responded.map(|request| request.to_string());
        let mut answered = self.dispatcher.send(&order, context).await?;
        // A stack may need an approval for each of its jobs. No request is put twice.
        while let Some(request) = answered.reply.request().filter(|it| asked.as_deref() != Some(it))
        {
            asked = Some(request.into());
            match self.approvals.ask(&answered.reply, &order, context).await? {
                Asked::Unanswered => break,
                Asked::Answered => answered = self.dispatcher.send(&order, context).await?,
                Asked::AwaitsRetry(question) => return Ok(question.into()),
            }
        }
        let reply = answered.accept(context).await;
        tokio::spawn(Arc::clone(&self.dispatcher).start_next());
        Ok(complete(reply))
    }
}

fn complete(reply: Reply) -> CallToolResponse {
    let result = if reply.is_error() { CallToolResult::error } else { CallToolResult::success };
    let mut result = result(vec![ContentBlock::text(reply.text)]);
    result.structured_content = Some(reply.structured);
    result.into()
}

/// Many clients give a call up unless it shows signs of life.
async fn report_progress(context: &Context) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let start = Instant::now();
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        let waited = start.elapsed();
        let progress = ProgressNotificationParam::new(token.clone(), waited.as_secs() as f64)
            .with_message(format!("still waiting after {}", rough_duration(waited)));
        context.peer.notify_progress(progress).await.ignore("the client may have gone");
    }
}
