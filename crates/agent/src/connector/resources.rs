//! A tool over a server's resources, so that the links in its results lead somewhere.

use rmcp::{
    ServiceError,
    model::{CallToolResult, ContentBlock, JsonObject, ReadResourceRequestParams, ResourceTemplate},
};
use serde_json::{Value, json};
use workstead_core::connector::ConnectorTool;

use super::Service;

pub(super) fn tool(slug: &str) -> ConnectorTool {
    let description = "Read one of this connector's resources. With no uri, list them.";
    let schema = json!({"properties": {"uri": {"type": "string"}}});
    ConnectorTool { original: None, ..ConnectorTool::new(slug, "read_resource", description, &schema, true) }
}

pub(super) async fn read(service: &Service, arguments: &JsonObject) -> Result<CallToolResult, ServiceError> {
    let content = match arguments.get("uri").and_then(Value::as_str).filter(|uri| !uri.is_empty()) {
        Some(uri) => {
            let read = service.read_resource(ReadResourceRequestParams::new(uri)).await?;
            read.contents.into_iter().map(ContentBlock::resource).collect()
        }
        None => list(service).await?,
    };
    Ok(CallToolResult::success(content))
}

/// A server may offer all that it has through templates, or know nothing of them.
async fn list(service: &Service) -> Result<Vec<ContentBlock>, ServiceError> {
    let resources = service.list_all_resources().await?;
    let templates = match service.list_all_resource_templates().await {
        Err(ServiceError::McpError(_)) => Vec::new(),
        listed => listed?,
    };
    let line = |ResourceTemplate { uri_template, name, description, .. }| {
        ContentBlock::text(format!("[Template {uri_template}: {}]", description.unwrap_or(name)))
    };
    Ok(templates.into_iter().map(line).chain(resources.into_iter().map(ContentBlock::ResourceLink)).collect())
}
