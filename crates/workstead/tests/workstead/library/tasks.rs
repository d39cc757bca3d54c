//! What the placements and reviewers of a task see of the Library.

use serde_json::{Value, json};
use workstead_scripted::{Reply, Sent, calls, say};

use super::FILES;
use crate::harness::{Install, Json, assert_has, assert_lacks};

/// Every file that a command finds anywhere near `$LIBRARY`, with its text.
const LOOK_AROUND: &str = r#"cd "$LIBRARY"; grep -rh '' .. | sort; grep -r '' . | sort"#;

/// A member's project `site`, whose agents `a`, `b` and `c` make these calls and then answer with the last result.
async fn studio(steps: Value, plan: impl Fn(char, &Sent) -> Reply + Send + Sync + 'static) -> Install {
    let mut install = Install::serving().await;
    install.tenant("member").await;
    for name in ["a", "b", "c"] {
        install.post("/agents", json!({"name": name, "goal": format!("GOAL-{name}")})).await;
    }
    install.put("/projects/site/process", json!({"type": "workflow", "steps": steps})).await;
    install.model.respond(move |sent| match sent.messages().last().unwrap()["role"].text() {
        "tool" => say(sent.results().last().unwrap().trim_end()),
        _ => plan(sent.system().split_once("GOAL-").unwrap().1.chars().next().unwrap(), sent),
    });
    install
}

fn save_and_look(text: &str) -> Reply {
    calls([
        ("write", json!({"path": "library:/draft.md", "content": text})),
        ("bash", json!({"command": LOOK_AROUND})),
    ])
}

fn look() -> Reply {
    calls([("grep", json!({"pattern": ".", "path": "library:/"}))])
}

impl Install {
    async fn task_until(&self, task: &Value, status: &str) -> Value {
        let task = self.get(&format!("/tasks/{}?wait=300", task["id"].text())).await;
        assert_eq!(task["status"], status, "{task:#}");
        task
    }

    async fn verdict(&self, task: &Value, decision: &str) {
        let body = json!({"decision": decision, "comment": "AGAIN"});
        self.post(&format!("/tasks/{}/decision", task["id"].text()), body).await;
    }
}

fn answers(task: &Value, visit: usize) -> Vec<&str> {
    task["history"][visit]["placements"].list().iter().map(|placement| placement["answer"].text()).collect()
}

#[tokio::test]
async fn two_placements_save_one_path_unseen_by_each_other_and_the_next_step_gets_both() {
    for parallel in [false, true] {
        let steps = json!([
            {"name": "Draft", "parallel": parallel, "placements": [{"agent": "a"}, {"agent": "b"}]},
            {"name": "Check", "review": {}},
            {"name": "Merge", "placements": [{"agent": "c"}]},
        ]);
        let install = studio(steps, |who, sent| match who {
            'c' => look(),
            _ if sent.text().contains("AGAIN") => save_and_look(&format!("{who}2")),
            _ => save_and_look(&format!("{who}1")),
        })
        .await;
        let task = install.post("/projects/site/tasks", json!({"text": "Write"})).await;
        assert_eq!(
            answers(&install.task_until(&task, "waiting").await, 0),
            ["a1\n./draft.md:a1", "b1\n./draft.md:b1"]
        );
        install.verdict(&task, "send-back").await;
        assert_eq!(
            answers(&install.task_until(&task, "waiting").await, 2),
            ["a2\n./draft.md:a2", "b2\n./draft.md:b2"]
        );
        install.verdict(&task, "advance").await;

        let done = install.task_until(&task, "done").await;
        assert_eq!(install.library_paths().await, ["draft (2).md", "draft.md"]);
        for part in [":1:a2", ":1:b2"] {
            assert_has(answers(&done, 4)[0], part);
        }
        for path in ["library:/draft.md", "library:/draft (2).md"] {
            assert_has(&install.sent().said_by("user").concat(), path);
        }
    }
}

#[tokio::test]
async fn each_task_hands_on_its_own_file_as_its_reviewer_left_it() {
    let steps = json!([
        {"name": "Draft", "placements": [{"agent": "a"}]},
        {"name": "Check", "review": {}},
        {"name": "Print", "placements": [{"agent": "c"}]},
    ]);
    let install = studio(steps, |who, sent| match who {
        'a' => save_and_look(sent.text().split_once("TOPIC-").unwrap().1.get(..3).unwrap()),
        _ => look(),
    })
    .await;
    let mut tasks = Vec::new();
    for topic in ["one", "two", "six"] {
        let task = install.post("/projects/site/tasks", json!({"text": format!("TOPIC-{topic}")})).await;
        tasks.push(install.task_until(&task, "waiting").await);
    }
    let (one, two) = (tasks[0]["id"].text(), tasks[1]["id"].text());
    assert_eq!(install.in_library("draft.md").await, "six");
    assert_eq!(install.in_library(&format!("draft.md?task={two}")).await, "two");

    // The project's latest is the third task's, so an edit with no task named is for that one.
    install.upload(&format!("{FILES}/draft.md"), "six, edited").await;
    install
        .put(&format!("/folders/site:library:{one}/documents/draft.md"), json!({"text": "one, edited"}))
        .await;
    install.upload(&format!("{FILES}/logo.txt?task={one}"), "added").await;
    let saves = install.get(&format!("/tasks/{one}/saves")).await;
    assert_eq!(saves.each("path"), ["draft.md", "logo.txt"]);
    let edited = &saves["items"][0];
    assert_eq!(
        [&edited["isEdited"], &edited["runId"]],
        [&json!(true), &tasks[0]["history"][0]["placements"][0]["runIds"][0]]
    );
    // What the second task hands on is an earlier version by now, and must not be freed.
    install.delete("/storage/leftovers").await;

    for (task, text) in tasks.iter().zip(["one, edited", "two", "six, edited"]) {
        install.verdict(task, "advance").await;
        let found = answers(&install.task_until(task, "done").await, 2).concat();
        assert_eq!(found.lines().next().unwrap(), format!("library:/draft.md:1:{text}"));
        let handed = install.sent().said_by("user").concat();
        if task["id"] == one {
            assert_has(&handed, "library:/logo.txt")
        } else {
            assert_lacks(&handed, "logo.txt")
        }
    }
}
