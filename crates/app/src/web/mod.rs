//! The tools that read the web. They run in the server, under the same gate as a boundary's commands.

mod fetch;
mod provider;
mod request;
mod search;
mod service;

use std::sync::Arc;

use workstead_agent::tools::Toolbox;
use workstead_core::{prompt, record::Caller};
use workstead_sandbox::Gate;

use self::{fetch::WebFetch, search::Search};
pub use self::{
    provider::{NewSearchProvider, SearchPreset, SearchProvider, WebSearch},
    service::SearchService,
};
pub(crate) use self::{
    request::{Failure, body, pinned, send},
    service::Chosen,
};
use crate::{App, Result, boundary::is_tenant};

impl App {
    pub(crate) async fn add_web_tools(
        &self,
        caller: &Caller,
        gate: Arc<dyn Gate>,
        tools: &mut Toolbox,
    ) -> Result<()> {
        tools.add(WebFetch {
            boundaries: Arc::clone(&self.boundaries),
            gate: Arc::clone(&gate),
            is_tenants: is_tenant(caller),
        });
        if self.stored_search_provider(caller).await?.is_some() {
            tools.add(Search { app: self.clone(), caller: *caller, gate });
        }
        Ok(())
    }
}

/// Fences in what strangers wrote, so that it cannot pass for the person's words or for Workstead's.
fn untrusted(text: &str) -> String {
    prompt::tagged("untrusted", text.trim_end())
}
