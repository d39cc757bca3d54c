//! Connectors, with the makers' own server from `web/node_modules` and an ill-behaved one from `samples`.

mod programs;
mod remote;
mod rights;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use workstead_scripted::{Reply, call};

use crate::harness::{Install, Json, Method, Project, assert_extends, assert_has, assert_lacks};

fn in_repository(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    path.canonicalize().unwrap_or_else(|_| panic!("{} is missing: run scripts/setup", path.display()))
}

fn everything() -> PathBuf {
    in_repository("web/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
}

fn odd() -> PathBuf {
    in_repository("crates/workstead/tests/workstead/samples/mcp-server.mjs")
}

fn tool(connector: &str, name: &str, arguments: Value) -> Reply {
    call(&format!("mcp__{connector}__{name}"), arguments)
}

fn odd_tool(name: &str) -> Reply {
    tool("odd", name, json!({}))
}

fn load(name: &str) -> Reply {
    call("load_tools", json!({"names": [name]}))
}

impl Install {
    async fn add_connector(&self, name: &str, entry: Value) -> Value {
        let config = json!({"mcpServers": {name: entry}}).to_string();
        self.post("/connectors", json!({"config": config})).await["items"][0].take()
    }

    async fn test_connector(&self, name: &str) -> Value {
        self.post(&format!("/connectors/{name}/test"), Value::Null).await
    }

    /// Adds a Node program that lies in `folder`, and connects to it.
    async fn add_program(&self, name: &str, script: &Path, folder: &Path, env: Value) -> Value {
        self.add_connector(name, json!({"command": "node", "args": [script], "env": env})).await;
        self.patch(&format!("/connectors/{name}"), json!({"folders": [{"path": folder, "writable": false}]}))
            .await;
        let tested = self.test_connector(name).await;
        assert_eq!(tested["state"], "connected", "{tested:#}");
        tested
    }

    /// A new project that has chosen this connector, and a chat in it.
    async fn choosing(&self, connector: &str) -> (Project, String) {
        let project = self.project("Site").await;
        self.put("/projects/site/tools", json!({"on": [format!("mcp__{connector}")]})).await;
        let chat = self.chat_in(&project).await;
        (project, chat)
    }

    async fn with_odd() -> (Self, Project, String) {
        let install = Self::serving().await;
        install.add_program("odd", &odd(), odd().parent().unwrap(), json!({})).await;
        let (project, chat) = install.choosing("odd").await;
        (install, project, chat)
    }
}

#[tokio::test]
async fn the_makers_server_is_one_line_until_loaded_and_every_kind_of_result_reaches_the_model() {
    let install = Install::serving().await;
    let env = json!({"API_TOKEN": "s3cret-\"value\"", "LOG_LEVEL": "debug"});
    let added = install.add_program("all", &everything(), &in_repository("web/node_modules"), env).await;
    assert_eq!(added["server"]["env"], json!({"API_TOKEN": "${API_TOKEN}", "LOG_LEVEL": "debug"}));
    assert_lacks(&install.next_request(&install.chat().await).await.text(), "mcp__");

    let (_, chat) = install.choosing("all").await;
    let first = install.next_request(&chat).await;
    assert_eq!(first.text().matches("mcp__").count(), 1);
    let [_, sum, weather, links, env, image] = install
        .results(
            &chat,
            [
                load("mcp__all__get-sum"),
                tool("all", "get-sum", json!({"a": 2, "b": 40})),
                tool("all", "get-structured-content", json!({"location": "Chicago"})),
                tool("all", "get-resource-links", json!({"count": 2})),
                tool("all", "get-env", json!({})),
                tool("all", "get-tiny-image", json!({})),
            ],
        )
        .await;
    assert_has(&sum, "42");
    assert_eq!(weather.matches("temperature").count(), 1, "{weather}");
    assert_has(&env, r#""API_TOKEN": "[masked]""#);
    assert_has(&env, r#""LOG_LEVEL": "debug""#);
    assert_lacks(&env, "OPENAI");
    assert_has(&image, "[Image 1]");
    assert_has(&install.sent().text(), "data:image/png;base64,");
    assert!(!install.sent().tools().contains(&"mcp__all__echo".into()));

    let uri = links.rsplit("[Resource ").next().unwrap().split(": ").next().unwrap();
    let [read, wrong, listed, missing] = install
        .results(
            &chat,
            [
                tool("all", "read_resource", json!({"uri": uri})),
                tool("all", "get-sum", json!({"a": "x"})),
                tool("all", "read_resource", json!({})),
                tool("all", "read_resource", json!({"uri": "demo://session/none"})),
            ],
        )
        .await;
    assert_has(&read, "Resource 2");
    assert_has(&wrong, "Invalid");
    assert_has(&listed, "[Template demo://");
    assert_has(&listed, "[Resource demo://");
    assert_has(&missing, "not found");
    assert_lacks(&missing, "outcome");

    let audit = install.get(&format!("/orgs/{}/audit", install.get("/me").await["orgId"].text())).await;
    assert!(audit.each("action").contains(&"connector.added"));
    let stored = install.sql("SELECT server || sealed_secrets || catalog FROM connectors").await;
    for text in [install.get("/connectors").await.to_string(), audit.to_string(), stored] {
        assert_lacks(&text, "s3cret");
    }
}

#[tokio::test]
async fn paged_tools_with_odd_names_and_schemas_are_offered_in_a_form_that_providers_take() {
    let (install, _, chat) = Install::with_odd().await;
    let [loaded] = install.results(&chat, [load("mcp__odd")]).await;
    assert_has(&loaded, "Mind the gap.");
    let sent = install.sent();
    assert_eq!(sent.tools().iter().filter(|name| name.starts_with("mcp__odd__")).count(), 12);
    assert_extends(&install.next_request(&chat).await, &sent);

    let mut specs = sent.body["tools"].list().iter().map(|tool| &tool["function"]);
    let spec = specs.find(|spec| spec["name"].text().starts_with("mcp__odd__admin_users_list_")).unwrap();
    let filter = spec["parameters"]["required"][0].text();
    let properties = json!({filter: {"type": "array", "items": {}}, "top": {}});
    assert_eq!(spec["parameters"], json!({"type": "object", "properties": properties, "required": [filter]}));
    let calls = [
        call(spec["name"].text(), json!({filter: ["a"]})),
        odd_tool("admin_users_list"),
        odd_tool("data"),
        odd_tool("huge"),
    ];
    let [renamed, other, data, huge] = install.results(&chat, calls).await;
    assert_eq!(
        [renamed, other, data],
        [r#"{"$filter":["a"]}"#, "The other one", "Found one.\n{\"rows\":[7]}"]
    );
    assert!(huge.len() < 51_000);
    assert_has(&huge, "the result has 2000000 bytes");
}

#[tokio::test]
async fn a_changed_list_holds_from_the_next_message_and_a_script_can_call_the_tools() {
    let (install, _, chat) = Install::with_odd().await;
    install.results(&chat, [odd_tool("grow")]).await;
    let is_listed = async || install.get("/connectors/odd").await.to_string().contains("mcp__odd__grown");
    Install::until("the new tool", is_listed).await;

    install.put(&format!("/chats/{chat}/tools"), json!({"on": ["codemode"]})).await;
    let script = call("codemode", json!({"code": "return (await tools.mcp__odd__grown()).toUpperCase()"}));
    assert_has(&install.results(&chat, [script]).await[0], "NEW");
}

#[tokio::test]
async fn what_cannot_be_added_is_refused_whole_with_the_cause() {
    let install = Install::serving().await;
    install.add_connector("taken", json!({"command": "true"})).await;
    for (config, status, code, words) in [
        (r#"{"mcpServers": {"a": {"command": "x"}, "Taken": {"command": "y"}}}"#, 409, "name-taken", "taken"),
        ("{\n\"a\": {“command”: 1}}", 422, "bad-config", "line 2"),
        (
            r#"{"servers": {"a": {"command": "x"}, "b": {"args": ["-y"]}}}"#,
            422,
            "bad-config",
            "\"b\" has neither",
        ),
    ] {
        let answer = install.attempt(Method::POST, "/connectors", json!({"config": config})).await;
        assert_has(&answer.refused(status, code), words);
    }
    assert_eq!(install.get("/connectors").await.each("slug"), ["taken"]);
}

#[tokio::test]
async fn the_command_line_adds_chooses_and_uses_one_with_no_server() {
    let install = Install::new().await;
    let (file, folder) = (install.root.join("mcp.json"), odd().with_file_name(""));
    std::fs::write(&file, json!({"odd": {"command": "node", "args": [odd()]}}).to_string()).unwrap();
    let unseen = install.cli(&["connector", "add", file.to_str().unwrap()]).await.exited(1);
    assert_has(&unseen.out, "Cannot find module");
    let edited =
        install.cli(&["connector", "edit", "odd", "--read", folder.to_str().unwrap()]).await.exited(0);
    assert_has(&edited.out, "mcp__odd__life");
    assert_lacks(&edited.err, "peer_info");

    install.project("Site").await;
    install.cli(&["connector", "use", "odd", "--project", "site"]).await.exited(0);
    install.model.play([odd_tool("admin_users_list")]);
    install.cli(&["run", "--project", "site", "Go"]).await.exited(0);
    assert_eq!(install.sent().results(), ["The other one"]);
    install.cli(&["connector", "delete", "odd"]).await.exited(0);
    assert_eq!(install.json(&["connector", "list"]).await["items"], json!([]));
}
