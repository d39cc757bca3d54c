use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError};
use workstead_core::turn::Call;

use super::{Project, call};

#[test]
fn the_specs_are_short_and_as_reviewed() {
    let specs: Value = (Project::new().tools.specs().iter())
        .map(
            |spec| json!({"name": spec.name, "description": spec.description, "parameters": spec.parameters}),
        )
        .collect();
    assert!(specs.to_string().len() < 3100, "every request carries these bytes");
    insta::assert_snapshot!("specs", format!("{specs:#}"));
}

#[test]
fn only_write_edit_delete_and_copy_change_anything() {
    let tools = Project::new().tools;
    let names = tools.specs().iter().map(|spec| spec.name.as_str()).chain(["unknown"]);
    let changing: Vec<_> = names.filter(|name| tools.effect(name) == Effect::Changes).collect();
    assert_eq!(changing, ["write", "edit", "delete", "copy"]);
}

#[tokio::test]
async fn a_call_in_doubt_runs_nothing_and_says_why() {
    let project = Project::new();
    let cut_off =
        Call { invalid: Some("cut off".into()), ..call("write", json!({"path": "f", "content": "a"})) };
    let output = project.tools.call(&cut_off, &|_| {}).await;
    assert_eq!((output.is_error, &*output.text), (true, "Nothing was run: cut off"));

    for (tool, arguments, because) in [
        ("create", json!({"path": "f"}), "no tool `create`. The tools: read, write"),
        ("write", json!({"path": "f"}), "missing field `content`"),
        ("write", json!({"path": "f", "content": null}), "missing field `content`"),
        ("write", json!({"path": "f", "content": {"a": 1}}), "content: invalid type"),
        ("write", json!({"path": "f", "content": "", "append": true}), "no argument `append`"),
        ("read", json!({"path": "f", "offset": -5}), "offset: invalid value"),
        ("read", json!({"path": "f", "limit": 1.5}), "limit: invalid type"),
        ("delete", json!({"path": "f", "recursive": "maybe"}), "recursive: invalid type"),
    ] {
        project.refused(tool, arguments, because).await;
    }
    assert!(!project.at("f").exists());
}

#[tokio::test]
async fn slips_with_one_meaning_are_forgiven() {
    let project = Project::with(&[("d/f", "a\nb")]);
    assert_eq!(project.ok("read", json!({"path": "d/f", "offset": "2", "limit": 1.0})).await, "2\tb\n");
    assert_eq!(project.ok("ls", json!({"path": null, "depth": null})).await, "d/");
    project.refused("delete", json!({"path": "d", "recursive": "false"}), "not empty").await;
    project.ok("delete", json!({"path": "d", "recursive": "True"})).await;
}

#[tokio::test]
async fn a_tool_that_is_off_is_neither_offered_nor_run() {
    let mut project = Project::with(&[("f", "a")]);
    project.tools.retain(|name| ["read", "grep"].contains(&name));
    assert_eq!(project.tools.specs().iter().map(|spec| &spec.name).collect::<Vec<_>>(), ["read", "grep"]);
    project.refused("delete", json!({"path": "f"}), "no tool `delete`").await;
    assert_eq!(project.ok("grep", json!({"pattern": "a"})).await, "f:1:a");
}

struct Broken;

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

impl Tool for Broken {
    type Input = Nothing;
    const NAME: &str = "broken";
    const DESCRIPTION: &str = "";
    const EFFECT: Effect = Effect::Reads;

    async fn run(&self, _: Nothing, _: Progress<'_>) -> Result<Output, ToolError> {
        panic!("a bug")
    }
}

#[tokio::test]
async fn a_panic_becomes_an_error() {
    let mut project = Project::new();
    project.tools.add(Broken);
    project.refused("broken", json!({}), "`broken` crashed").await;
}
