//! Agents, files and context in a line each.

use std::time::Duration;

use serde_json::{Value, json};
use workstead_scripted::{Reply, Sent, call};

use super::{Answer, Install, Json, Method, patiently, work::Project};

impl Install {
    /// The agent `ada`. All that is hers, in settings and home files, holds the mark `ADA-`.
    pub async fn ada(&self) -> Value {
        let agent = json!({"name": "Ada", "goal": "ADA-goal", "guardrails": "ADA-guardrails"});
        let agent = self.post("/agents", agent).await;
        for file in ["SOUL", "IDENTITY", "PrimaryUser", "MEMORY", "BOOTSTRAP"] {
            self.save(&format!("/agents/ada/documents/{file}.md"), &format!("ADA-{file}")).await;
        }
        agent
    }

    /// The project `site`, and a chat in it.
    pub async fn site(&self) -> (Project, String) {
        let project = self.project("Site").await;
        let chat = self.chat_in(&project).await;
        (project, chat)
    }

    /// Links `site` to an agent, or to none.
    pub async fn link(&self, agent: Option<&str>) {
        self.put("/projects/site/agent", json!({"agent": agent})).await;
    }

    pub async fn chat_with(&self, settings: Value) -> String {
        self.post("/chats", settings).await["id"].text().into()
    }

    /// Saves a document over whatever is there.
    pub async fn save(&self, path: &str, text: &str) -> Value {
        self.put(path, json!({"text": text})).await
    }

    pub async fn upload(&self, path: &str, bytes: impl AsRef<[u8]>) -> Value {
        Answer::to(self.request(Method::PUT, path).body(bytes.as_ref().to_vec())).await.ok()
    }

    pub async fn download(&self, path: &str) -> String {
        let answer = self.attempt(Method::GET, path, Value::Null).await;
        assert_eq!(answer.status, 200, "{answer:#?}");
        answer.body
    }

    /// The request that a chat's next message leads to.
    pub async fn next_request(&self, chat: &str) -> Sent {
        self.ask(chat, "Next").await;
        self.sent()
    }

    /// Has the model make these calls, one in each reply, and returns their results.
    pub async fn results<const N: usize>(&self, chat: &str, calls: [Reply; N]) -> [String; N] {
        self.model.play(calls);
        let results = self.next_request(chat).await.results();
        std::array::from_fn(|at| results[results.len() - N + at].trim_end().into())
    }

    pub async fn context(&self, chat: &str) -> Value {
        self.get(&format!("/chats/{chat}/context")).await
    }

    pub async fn is_reload_due(&self, chat: &str) -> bool {
        self.context(chat).await["reloadDue"].as_bool().unwrap()
    }

    pub async fn reload(&self, chat: &str) {
        self.post(&format!("/chats/{chat}/reload"), Value::Null).await;
    }

    pub async fn restore(&self, item: &Value) -> Value {
        self.post(&format!("/trash/{}/restore", item["id"].text()), Value::Null).await
    }

    /// Waits for what the server does in the background.
    pub async fn until(what: &str, is_so: impl AsyncFn() -> bool) {
        let polled = async {
            while !is_so().await {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        patiently(what, polled).await;
    }
}

pub fn read(path: &str) -> Reply {
    call("read", json!({"path": path}))
}

/// What a provider's prompt cache needs.
#[track_caller]
pub fn assert_extends(later: &Sent, earlier: &Sent) {
    let start = earlier.messages();
    assert_eq!(later.messages()[..start.len()], start);
    assert_eq!(later.body["tools"], earlier.body["tools"]);
}
