//! Answering the host's requests, each tool call on a thread of its own.

use std::{
    fmt::Display,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use tokio::{runtime, task};

use super::{
    tools,
    transport::{PendingReceipts, Stdio},
};
use crate::{
    error::{Error, ErrorCode, Result},
    review::{
        Env, Workspace,
        sync::{self, BackgroundSync, Client},
    },
};

const INSTRUCTIONS: &str = "suikou has a person review your work. When asked to put work up for \
    review, call start_review and give them the url. Then call wait until it returns a critique, \
    unless suikou has told you that you will be woken. Answer questions at once, fix what was \
    asked, reply to each comment, and wait again. You are done only when `approved` is true, and \
    any edit after that ends the approval. You cannot give a verdict or resolve a thread; only a \
    person can. To record a test run for the reviewer, run `suikou check <review_id> tests -- \
    <command>` in your shell.";

struct Server {
    pending: Arc<PendingReceipts>,
    is_confined: bool,
}

/// Serves until the host closes the standard input. If `is_confined`, it works only in the checkout
/// that it was started in.
pub fn serve(is_confined: bool) -> Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_time().build().map_err(stopped)?;
    // Between calls there is nobody to warn, and the cause of a failed sync is kept for the viewer.
    // If the configuration cannot be read, every call reports that.
    let env = Env::load(|_| {}).ok();
    let _background = env.as_ref().map(start_background_sync);
    let outcome = runtime.block_on(serve_stdio(is_confined));
    // A wait may still be blocked. It has nobody left to deliver to, so it is not waited for.
    runtime.shutdown_background();
    if let Some(env) = &env {
        sync::flush(env);
    }
    outcome
}

fn start_background_sync(env: &Env) -> BackgroundSync {
    // A server need not be started in a repository, since a call can name one.
    let here = Workspace::discover(env).ok().flatten();
    BackgroundSync::start(env, Client::McpServer(here.map(|it| it.root().to_owned())))
}

async fn serve_stdio(is_confined: bool) -> Result<()> {
    let pending = Arc::new(PendingReceipts::default());
    let server = Server { pending: pending.clone(), is_confined };
    let running = match server.serve(Stdio::new(pending)).await {
        Ok(running) => running,
        // A host may leave before the handshake, just as it may after it.
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(cause) => return Err(stopped(cause)),
    };
    running.waiting().await.map_err(stopped)?;
    Ok(())
}

fn stopped(cause: impl Display) -> Error {
    let message = format!("The MCP server stopped: {cause}");
    ErrorCode::ServerFailed.error(message, "Have an MCP host start this command.")
}

impl Server {
    /// Completes once the host has cancelled the call to `tool`, or for `wait`, has closed its input.
    async fn abandoned(&self, tool: &str, context: &RequestContext<RoleServer>) {
        // A host may close its input and still read the answers. So the other tools run to their
        // end, but a wait would keep this process alive for as long as it blocks.
        tokio::select! {
            () = context.ct.cancelled() => {}
            () = self.pending.closed(), if tool == "wait" => {}
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("suikou", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.pending.settled().await;
        let name = request.name.clone();
        let arguments = request.arguments.unwrap_or_default();
        let cancelled = Arc::new(AtomicBool::new(false));
        let work = task::spawn_blocking({
            let cancelled = cancelled.clone();
            let is_confined = self.is_confined;
            move || tools::call(&request.name, arguments, is_confined, cancelled)
        });
        let joined = tokio::select! {
            joined = work => joined,
            () = self.abandoned(&name, &context) => {
                cancelled.store(true, Ordering::Relaxed);
                return Err(ErrorData::internal_error("Cancelled. Nothing was delivered.", None));
            }
        };
        let answer = joined.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?;
        let Some((result, receipt)) = answer else {
            return Err(ErrorData::invalid_params(format!("No tool {name:?}"), None));
        };
        if let Some(receipt) = receipt {
            self.pending.after_sending(context.id, receipt);
        }
        Ok(result.into())
    }
}
