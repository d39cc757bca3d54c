//! The client of one MCP server: a program in a boundary of its own, or an address.

mod content;
mod mask;
mod oauth;
mod program;
mod remote;
mod resources;

use std::{error::Error, iter, time::Duration};

use rmcp::{
    ClientHandler, ErrorData, RoleClient, ServiceError,
    model::{
        CallToolRequestParams, ClientCapabilities, ClientConfig, ErrorCode, Implementation, JsonObject,
        ProgressNotificationParam, ProtocolVersion, SubscriptionFilter,
    },
    service::{
        ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext,
        RunningService,
    },
    transport::IntoTransport,
};
use tokio::{sync::Notify, time::timeout};
use workstead_core::connector::{Catalog, ConnectorTool, Problem};

use self::program::Remarks;
pub use self::{
    mask::Mask,
    oauth::{Keeper, SignIn},
    program::Program,
    remote::{Network, Remote},
};
use crate::tools::{Output, ToolError};

const MAX_PAGES: usize = 1000;
const MAX_TOOLS: usize = 2000;
const LISTING_TIMEOUT: Duration = Duration::from_mins(1);
/// However often a server reports progress.
const LONGEST_CALL: Duration = Duration::from_hours(1);

#[expect(clippy::large_enum_variant, reason = "one is made for each connection, and used at once")]
pub enum Route {
    Program(Program),
    Remote(Remote),
}

/// Dropping it ends the session, and the program.
pub struct Connection {
    service: RunningService<RoleClient, Listener>,
    remarks: Option<Remarks>,
    mask: Mask,
}

impl Connection {
    /// An address is first asked in the newer way, which has no handshake. A program is asked that only if it
    /// refuses the handshake, since some crash at anything else.
    pub async fn open(route: &Route, mask: Mask) -> Result<Self, Problem> {
        let attempt = async |lifecycle| match route {
            Route::Program(program) => {
                program.connect(lifecycle).await.map(|(it, remarks)| (it, Some(remarks)))
            }
            Route::Remote(remote) => remote.connect(lifecycle, &mask).await.map(|it| (it, None)),
        };
        let (handshake, preferred_versions) =
            (ClientLifecycleMode::Initialize, vec![ProtocolVersion::LATEST]);
        let opened = match route {
            Route::Program(_) => match attempt(handshake).await {
                Err(first) if first.is_refusal => {
                    attempt(ClientLifecycleMode::Discover { preferred_versions }).await.map_err(|_| first)
                }
                opened => opened,
            },
            // This falls back by itself, but not from every answer that older servers give.
            Route::Remote(_) => {
                match attempt(ClientLifecycleMode::Auto { preferred_versions, legacy_version: None }).await {
                    Err(first) if first.is_refusal => attempt(handshake).await,
                    opened => opened,
                }
            }
        };
        let (service, remarks) = opened.map_err(|not| mask.problem(not.problem))?;
        // The stored list is the cache.
        service.set_response_cache_config(ClientCacheConfig::disabled()).await;
        Ok(Self { service, remarks, mask })
    }

    pub fn is_open(&self) -> bool {
        !self.service.is_transport_closed()
    }

    pub async fn catalog(&self, slug: &str) -> Result<Catalog, Problem> {
        let info = self.service.peer_info();
        let listed = match timeout(LISTING_TIMEOUT, self.service.list_all_tools_with_max_pages(MAX_PAGES))
            .await
        {
            Ok(Ok(list)) => list.items,
            Ok(Err(ServiceError::McpError(error))) if error.code == ErrorCode::METHOD_NOT_FOUND => Vec::new(),
            Ok(Err(error)) => return Err(self.problem(&error).await),
            Err(_) => return Err(Problem::new("The server did not list its tools within a minute.")),
        };
        if listed.len() > MAX_TOOLS {
            return Err(Problem::new(format!("The server has over {MAX_TOOLS} tools. Have it offer fewer.")));
        }
        let tools = listed.iter().map(|tool| {
            let description =
                self.mask.text(tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default());
            let is_read_only =
                tool.annotations.as_ref().is_some_and(|hints| hints.read_only_hint == Some(true));
            let schema = self.mask.json(tool.input_schema.as_ref().clone().into());
            ConnectorTool::new(slug, &tool.name, &description, &schema, is_read_only)
        });
        let has_resources = info.as_ref().is_some_and(|info| info.capabilities.resources.is_some());
        let tools = tools.chain(has_resources.then(|| resources::tool(slug))).collect();
        let instructions = info.as_ref().and_then(|info| info.instructions.as_deref());
        Ok(Catalog::new(&self.mask.text(instructions.unwrap_or_default()), tools))
    }

    /// Calls `changed` whenever the server says that its tools have. It never returns.
    pub async fn follow<F: Future<Output = ()>>(&self, changed: impl Fn() -> F) {
        let bell = &self.service.service().tools_changed;
        // With no handshake, a server tells only those who subscribe.
        let subscribing = async {
            if self.service.peer_info().is_some_and(|info| !info.protocol_version.has_initialize()) {
                let mut filter = SubscriptionFilter::new();
                filter.tools_list_changed = Some(true);
                let Ok(mut subscription) = self.service.listen(filter).await else { return };
                while let Ok(Some(_)) = subscription.next().await {
                    bell.notify_one();
                }
            }
        };
        tokio::join!(subscribing, async {
            loop {
                bell.notified().await;
                changed().await;
            }
        });
    }

    /// Dropping the future tells the server to cancel. After a problem, the connection is not to be trusted.
    pub async fn call(
        &self,
        tool: &ConnectorTool,
        arguments: JsonObject,
        patience: Duration,
    ) -> Result<Output, Problem> {
        let calling = async {
            let Some(original) = &tool.original else {
                return resources::read(&self.service, &arguments).await;
            };
            let rename = |(name, value)| (tool.arguments.get(&name).cloned().unwrap_or(name), value);
            let arguments = arguments.into_iter().map(rename).collect();
            self.service
                .call_tool(CallToolRequestParams::new(original.clone()).with_arguments(arguments))
                .await
        };
        let progress = &self.service.service().progress;
        let silence = async { while timeout(patience, progress.notified()).await.is_ok() {} };
        let answer = tokio::select! {
            answer = calling => answer,
            _ = timeout(LONGEST_CALL, silence) => {
                return Err(Problem::new(format!("The server gave no answer in time ({} s).", patience.as_secs())));
            }
        };
        match answer {
            Ok(result) => Ok(content::output(result, &self.mask)),
            Err(ServiceError::McpError(error)) if !is_forgotten(&error) => {
                Ok(content::refusal(&error.message, &self.mask))
            }
            Err(ServiceError::ResponseTooLarge { max_line_length }) => {
                Ok(ToolError::new(format!("The answer is over {} MB. Ask for less.", max_line_length >> 20))
                    .into())
            }
            Err(error) => Err(self.problem(&error).await),
        }
    }

    async fn problem(&self, error: &ServiceError) -> Problem {
        self.mask.problem(match (&self.remarks, error) {
            (Some(remarks), ServiceError::TransportClosed | ServiceError::TransportSend(_)) => {
                Problem::new(remarks.ending().await)
            }
            _ => remote::problem(error, error.auth_challenge()),
        })
    }
}

/// Many servers say only in words that they have forgotten a session. An argument may be called so too.
fn is_forgotten(error: &ErrorData) -> bool {
    ![ErrorCode::INVALID_PARAMS, ErrorCode::RESOURCE_NOT_FOUND].contains(&error.code)
        && error.message.to_lowercase().contains("session")
}

struct NotOpened {
    problem: Problem,
    /// The server is there, and may only speak another version.
    is_refusal: bool,
}

impl From<Problem> for NotOpened {
    fn from(problem: Problem) -> Self {
        Self { problem, is_refusal: false }
    }
}

type Service = RunningService<RoleClient, Listener>;

async fn greet<E: Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    lifecycle: ClientLifecycleMode,
) -> Result<Service, ClientInitializeError> {
    Box::pin(Listener::default().serve_with_lifecycle(transport, lifecycle)).await
}

/// Hears what a server says unasked. It is offered no sampling, roots or forms.
#[derive(Default)]
struct Listener {
    tools_changed: Notify,
    progress: Notify,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let client = Implementation::new("workstead", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), client)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.notify_one();
    }

    async fn on_progress(&self, _: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.progress.notify_waiters();
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}
