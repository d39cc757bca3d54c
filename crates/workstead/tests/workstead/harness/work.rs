//! Projects, chats and runs in a line each. Chats and runs are known by their ids.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tokio::{io::AsyncReadExt, net::unix::pipe};
use workstead_scripted::{Reply, Sent, call, say};

use super::{Install, Json, patiently};

pub struct Project {
    pub slug: String,
    pub folder: PathBuf,
}

impl Install {
    /// Works with or without a server.
    pub async fn project(&self, name: &str) -> Project {
        let made = self.json(&["project", "create", name]).await;
        Project { slug: made["slug"].text().into(), folder: made["path"].text().into() }
    }

    /// A chat in Home.
    pub async fn chat(&self) -> String {
        self.post("/chats", json!({})).await["id"].text().into()
    }

    pub async fn chat_in(&self, project: &Project) -> String {
        self.post("/chats", json!({"projectId": project.slug})).await["id"].text().into()
    }

    /// Sends a message, given as text or in full, and returns its run.
    pub async fn send(&self, chat: &str, message: impl Into<Value>) -> String {
        let message = message.into();
        let message = if message.is_string() { json!({"text": message}) } else { message };
        self.post(&format!("/chats/{chat}/messages"), message).await["id"].text().into()
    }

    /// Waits for a run to end, which it must do with this status.
    pub async fn ends(&self, run: &str, status: &str) -> Value {
        let run = self.get(&format!("/runs/{run}?wait=300")).await;
        assert_eq!(run["status"], status, "{run:#}");
        run
    }

    /// Sends a message and waits until its run is done.
    pub async fn ask(&self, chat: &str, message: impl Into<Value>) -> Value {
        self.ends(&self.send(chat, message).await, "done").await
    }

    /// Sends a message whose run must fail with this code, and returns the failure's detail.
    pub async fn fails(&self, chat: &str, code: &str) -> String {
        let run = self.ends(&self.send(chat, "Go").await, "failed").await;
        assert_eq!(run["error"]["code"], code, "{run:#}");
        run["error"]["detail"].text().into()
    }

    /// Starts a run and holds it after the first word of this answer, until the second value is dropped.
    pub async fn in_mid_answer(&self, chat: &str, answer: &str) -> (String, workstead_scripted::Release) {
        let (reply, release) = say(answer).held();
        self.model.play([reply]);
        let run = self.send(chat, "Begin").await;
        self.follow(chat).await.until("draft").await;
        (run, release)
    }

    pub async fn retry(&self, chat: &str) -> Value {
        let run = self.post(&format!("/chats/{chat}/retry"), Value::Null).await;
        self.ends(run["id"].text(), "done").await
    }

    pub async fn stop(&self, run: &str) -> Value {
        self.post(&format!("/runs/{run}/stop"), Value::Null).await
    }

    pub async fn log(&self, chat: &str) -> Vec<Value> {
        self.get(&format!("/chats/{chat}/log?limit=500")).await["items"].list().to_vec()
    }

    /// The log's events of one type.
    pub async fn logged(&self, chat: &str, kind: &str) -> Vec<Value> {
        self.log(chat).await.into_iter().filter(|event| event["type"] == kind).collect()
    }

    /// The latest request to the model.
    pub fn sent(&self) -> Sent {
        self.model.requests().pop().unwrap()
    }

    /// The roles and texts of the latest request, without the system prompt and Workstead's own notes.
    pub fn dialogue(&self) -> Vec<String> {
        let line = |message: &Value| {
            let text = message["content"].as_str().unwrap_or_default();
            format!("{}: {}", message["role"].text(), text.rsplit("</note>").next().unwrap().trim())
        };
        self.sent().messages().iter().skip(1).map(line).collect()
    }
}

pub fn bash(command: &str) -> Reply {
    call("bash", json!({"command": command}))
}

pub fn write(path: &str, content: &str) -> Reply {
    call("write", json!({"path": path, "content": content}))
}

/// A command that does not end by itself and has children, one in a session of its own.
///
/// They all hold a pipe open, so its end shows that the whole tree is gone. Each start adds a line to `starts`.
pub struct LongCommand {
    pipe: pipe::Receiver,
    /// Keeps the pipe from ending before the command has opened it.
    writer: Option<pipe::Sender>,
}

impl LongCommand {
    /// Makes it the model's next reply.
    pub fn script(install: &Install, folder: &Path) -> Self {
        let path = folder.join("alive");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        install.model.play([bash(
            "echo started >> starts; exec 3> alive; sleep 600 & setsid sleep 600 & echo working; echo >&3; sleep 600",
        )]);
        let options = pipe::OpenOptions::new();
        Self {
            pipe: options.open_receiver(&path).unwrap(),
            writer: Some(options.open_sender(&path).unwrap()),
        }
    }

    pub async fn started(&mut self) {
        patiently("the command to start", self.pipe.read_u8()).await.unwrap();
        self.writer = None;
    }

    pub async fn gone(mut self) {
        patiently("the command's tree to end", self.pipe.read_to_end(&mut Vec::new())).await.unwrap();
    }
}
