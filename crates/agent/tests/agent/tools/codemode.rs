use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{Barrier, mpsc};
use workstead_agent::tools::{Effect, Image, Output, Progress, Tool, ToolError};

use super::Project;

fn project() -> Project {
    with_tool(Rich)
}

fn with_tool(tool: impl Tool) -> Project {
    let mut project = Project::with(&[("a", "one\n"), ("b", "two\n")]);
    project.tools.add(tool);
    project.tools.retain(|name| name != "delete");
    project.tools.add_codemode();
    project
}

impl Project {
    async fn script(&self, code: &str) -> Output {
        self.call("codemode", json!({"code": code})).await
    }

    async fn fails(&self, code: &str, because: &str) {
        self.refused("codemode", json!({"code": code}), because).await;
    }
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

macro_rules! tool {
    ($tool:ident, $name:literal, $effect:ident, |$this:ident| $body:expr) => {
        impl Tool for $tool {
            type Input = Nothing;
            const NAME: &str = $name;
            const DESCRIPTION: &str = "";
            const EFFECT: Effect = Effect::$effect;

            async fn run(&self, _: Nothing, _: Progress<'_>) -> Result<Output, ToolError> {
                let $this = self;
                Ok($body)
            }
        }
    };
}

struct Rich;
tool!(Rich, "rich", Reads, |_this| Output {
    images: vec![Image { media_type: "image/png".into(), bytes: "png".into() }],
    blocked_hosts: vec!["example.test".into()],
    ..Output::default()
});

/// Answers only when two calls of it are under way.
struct Meet(Arc<Barrier>);
tool!(Meet, "meet", Reads, |this| this.0.wait().await.is_leader().to_string().into());

/// Outlasts the time that a script may compute.
struct Slow;
tool!(Slow, "slow", Changes, |_this| {
    tokio::time::sleep(Duration::from_millis(5200)).await;
    Output::default()
});

/// Hands out a channel that closes when its call is dropped, and never answers.
struct Hang(mpsc::UnboundedSender<mpsc::UnboundedReceiver<()>>);
tool!(Hang, "hang", Changes, |this| {
    let (_alive, watch) = mpsc::unbounded_channel();
    this.0.send(watch).unwrap();
    std::future::pending().await
});

#[tokio::test]
async fn the_result_has_what_was_printed_returned_called_and_changed() {
    let project = project();
    let code = "const names = (await tools.ls()).split('\\n');
        console.log('found', names, {n: 2n});
        for (const path of names) await tools.edit({path, old_string: 'o', new_string: '0'});
        try { await tools.read({path: 'c'}) } catch (error) { console.error(error.message) }
        return {done: true} // the end";
    let output = project.script(code).await;
    assert_eq!(
        output.text,
        "found [\"a\",\"b\"] {\"n\":\"2\"}\nc: no such file or folder\n\nReturned: {\"done\":true}\n\n\
         Calls:\n- ls {}\n- edit a\n- edit b\n- read c [failed: c: no such file or folder]"
    );
    assert!(!output.is_error);
    let diff = "--- a\n+++ a\n@@ -1 +1 @@\n-one\n+0ne\n--- b\n+++ b\n@@ -1 +1 @@\n-two\n+tw0\n";
    assert_eq!(output.diff.unwrap(), diff);

    let output = project.script("for (let i = 0; i < 60; i++) await tools.rich()").await;
    assert_eq!((output.images.len(), &output.blocked_hosts[..]), (5, &["example.test".to_owned()][..]));
    assert!(output.text.contains("first 5 images") && output.text.ends_with("and 10 more that only read"));
}

#[tokio::test]
async fn a_script_has_the_chats_tools_and_rules_and_nothing_else() {
    let mut project = project();
    project.tools.add(Slow);
    for name in ["delete", "codemode", "slow"] {
        project.fails(&format!("await tools.{name}({{path: 'a'}})"), &format!("no tool `{name}`")).await;
    }
    project.fails("await tools.write({path: '../x', content: ''})", "leads outside").await;
    project.fails("await tools.ls('src')", "takes one object").await;
    project.fails("await import('os')", "could not load module").await;
    let globals = "['std', 'os', 'fetch', 'require', 'process', 'setTimeout', 'leftOver']";
    project.script("globalThis.leftOver = 1").await;
    assert_eq!(
        project.script(&format!("return {globals}.filter(name => name in globalThis)")).await.text,
        "Returned: []"
    );
    assert!(project.at("a").exists());
}

#[tokio::test]
async fn changes_keep_their_order_and_reads_overlap() {
    let project = with_tool(Meet(Arc::new(Barrier::new(2))));
    let code = "const read = () => tools.read({path: 'n'});
        tools.write({path: 'n', content: '0'});
        const seen = [];
        for (let i = 0; i < 20; i++) {
            seen.push(read());
            tools.edit({path: 'n', old_string: `${i}`, new_string: `${i + 1}`});
        }
        await Promise.all([tools.meet(), tools.meet()]);
        tools.write({path: 'unawaited', content: 'made'});
        return (await Promise.all(seen)).every((text, i) => text === `1\\t${i}\\n`)";
    let output = project.script(code).await;
    assert!(output.text.starts_with("Returned: true"), "{}", output.text);
    assert_eq!([project.text("n"), project.text("unawaited")], ["20", "made"]);
}

#[tokio::test]
async fn errors_name_the_line_and_no_call_starts_after_one() {
    let project = project();
    for (code, because) in [
        ("let a = 1;\nlet b = ;", "at line 2: SyntaxError"),
        ("console.log('so far');\n\nmissing()", "so far\n\nThe script failed at line 3: ReferenceError"),
        ("await tools.ls();\nawait tools.read({path: 'c'})", "at line 2: Error: c: no such file"),
        ("async function main() {\nawait tools.ls();\nnull.x }\nmain()", "at line 3: TypeError"),
        ("throw {code: 7}", "failed: {\"code\":7}"),
        ("await new Promise(() => {})", "nothing will settle"),
        (
            "await Promise.all(['../x', 'late'].map(path => tools.write({path, content: ''})))",
            "- write late [not run]",
        ),
    ] {
        project.fails(code, because).await;
    }
    assert!(!project.at("late").exists());
}

#[tokio::test]
async fn memory_stack_calls_and_output_are_bounded() {
    let project = project();
    for (code, because) in [
        (
            "const all = []; for (;;) all.push('x'.repeat(1e6) + all.length, new Uint8Array(1e6))",
            "out of memory",
        ),
        (
            "const all = []; const add = async () => all.push({all}, new Array(5000).fill(0)); for (;;) await add()",
            "out of memory",
        ),
        ("const f = () => f() + 1; f()", "call stack"),
        ("const f = async () => { await f() }; await f()", "call stack"),
        ("for (;;) tools.ls()", "may make 500 calls"),
        (
            "const content = 'x'.repeat(2e7); for (;;) tools.write({path: 'big', content})",
            "bytes of arguments",
        ),
    ] {
        project.fails(code, because).await;
    }
    let output =
        project.script("for (let i = 0; i < 9999; i++) console.log('é', i); return 'é'.repeat(1e6)").await;
    assert!(output.text.len() < 51_000 && output.text.matches("[Cut at 25000 bytes").count() == 2);
}

#[tokio::test]
async fn a_script_is_stopped_for_its_own_time_and_not_for_that_of_its_tools() {
    let project = with_tool(Slow);
    let (endless, patient) = tokio::join!(
        project.script("console.log('begun');\nfor (;;) try { for (;;) Math.abs(1) } catch {}"),
        project.script("await tools.slow(); return 'done'"),
    );
    assert_eq!(
        endless.text,
        "begun\n\nThe script failed at line 2: it was stopped after 5 s of its own computing"
    );
    assert!(patient.text.starts_with("Returned: done"), "{}", patient.text);
}

#[tokio::test]
async fn dropping_the_call_drops_the_scripts_running_call() {
    let (sender, mut started) = mpsc::unbounded_channel();
    let project = with_tool(Hang(sender));
    let mut watch = tokio::select! {
        output = project.script("tools.hang(); await tools.write({path: 'late', content: ''})") => panic!("{}", output.text),
        watch = started.recv() => watch.unwrap(),
    };
    assert_eq!(watch.recv().await, None);
    assert!(!project.at("late").exists());
}
