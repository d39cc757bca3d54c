//! Two servers and three workers do 500 tasks, while each of them and of their services fails in turn.

use std::{
    collections::BTreeSet,
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::{StreamExt, future::join_all};
use serde_json::{Value, json};
use sse_stream::SseStream;
use tempfile::TempDir;
use tokio::{process::Command, time::sleep};
use workstead_scripted::say;

use super::{Studio, crashes::diligent, path_of, step};
use crate::harness::{Install, Json, Method, Process, Signal, free_port};

const TASKS: usize = 500;
const PROJECTS: usize = 25;
/// Each of a task's two steps writes a file and answers.
const CALLS: usize = TASKS * 4;
const CHATS: usize = 4;
const BEAT: Duration = Duration::from_millis(250);
/// Longer than a worker's lease.
const PAUSE: Duration = Duration::from_secs(16);

/// One of the test's own, so that no other test suffers with it.
struct Service {
    name: &'static str,
    folder: PathBuf,
    port: u16,
    process: Option<Process>,
}

impl Service {
    async fn start(name: &'static str, scratch: &TempDir) -> Self {
        let port = free_port();
        let mut service = Self { name, folder: scratch.path().join(name), port, process: None };
        service.restart().await;
        service
    }

    /// To PostgreSQL, `QUIT` is a crash too.
    async fn restart(&mut self) {
        if let Some(process) = self.process.take() {
            process.end(Signal::QUIT).await;
            sleep(Duration::from_secs(3)).await;
        }
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/service"));
        command.arg(self.name).arg(&self.folder).arg(self.port.to_string());
        let process = self.process.insert(Process::start(&mut command, self.folder.parent().unwrap()));
        match self.name {
            "postgres" => process.complains("ready to accept connections").await,
            _ => drop(process.prints("Server:").await),
        }
    }
}

/// A client as it should be: it tries the servers in turn until one answers.
struct Visitor<'a> {
    install: &'a Install,
    origins: Mutex<[String; 2]>,
    tries: AtomicUsize,
}

impl Visitor<'_> {
    async fn ask(&self, method: Method, path: &str, body: &Value, after: usize) -> reqwest::Response {
        loop {
            let origin = self.origins.lock().unwrap()[self.tries.fetch_add(1, Relaxed) % 2].clone();
            let request =
                self.install.request_at(&origin, method.clone(), path).header("Last-Event-ID", after);
            match if body.is_null() { request } else { request.json(body) }.send().await {
                Ok(answer) if answer.status() != 503 => {
                    assert!(answer.status().is_success(), "{path}: {:?}", answer.text().await);
                    return answer;
                }
                _ => sleep(BEAT).await,
            }
        }
    }

    async fn json(&self, method: Method, path: &str, body: Value) -> Value {
        loop {
            if let Ok(answer) = self.ask(method.clone(), path, &body, 0).await.json().await {
                return answer;
            }
        }
    }

    async fn get(&self, path: &str) -> Value {
        self.json(Method::GET, path, Value::Null).await
    }

    async fn talk(&self, chat: &str, is_over: &AtomicBool) {
        while !is_over.load(Relaxed) {
            let run =
                self.json(Method::POST, &format!("/chats/{chat}/messages"), json!({"text": "Hi"})).await;
            let path = format!("/runs/{}?wait=5", run["id"].text());
            while ["queued", "running"].contains(&self.get(&path).await["status"].text()) {}
            assert_eq!(self.get(&path).await["status"], "done", "{}", self.get(&path).await);
            sleep(4 * BEAT).await;
        }
        self.json(Method::POST, &format!("/chats/{chat}/messages"), json!({"text": "Farewell"})).await;
    }

    /// Every event up to the end of the last run, and how many connections that took.
    async fn listen(&self, chat: &str) -> (Vec<Value>, usize) {
        let (mut events, mut is_last) = (Vec::new(), false);
        for connections in 1.. {
            let answer =
                self.ask(Method::GET, &format!("/chats/{chat}/events"), &Value::Null, events.len()).await;
            let mut stream = SseStream::new(reqwest::Body::from(answer));
            while let Some(Ok(frame)) = stream.next().await {
                let Some(data) = frame.id.and(frame.data) else { continue };
                let event: Value = serde_json::from_str(&data).unwrap();
                assert_eq!(event["seq"], events.len() + 1);
                is_last |= event["text"] == "Farewell";
                let is_end = is_last && event["type"] == "ended";
                events.push(event);
                if is_end {
                    return (events, connections);
                }
            }
        }
        unreachable!()
    }

    /// Returns the tasks that were acknowledged, once no task is open.
    async fn give_tasks(&self, calls: &AtomicUsize) -> BTreeSet<String> {
        let mut acknowledged = BTreeSet::new();
        for number in 0..TASKS {
            // So that starts meet every fault too.
            while calls.load(Relaxed) + 400 < number * 4 {
                sleep(BEAT).await;
            }
            let (path, body) =
                (format!("/projects/p{}/tasks", number % PROJECTS), json!({"text": format!("T{number}")}));
            acknowledged.insert(self.json(Method::POST, &path, body).await["id"].text().into());
        }
        for project in 0..PROJECTS {
            while let Some(open) =
                self.get(&format!("/projects/p{project}/tasks?open=true")).await.each("id").first()
            {
                let task = self.get(&format!("/tasks/{open}?wait=5")).await;
                assert_ne!(task["status"], "waiting", "{task:#}");
            }
        }
        acknowledged
    }
}

#[tokio::test]
#[ignore = "needs the services"]
async fn no_task_is_lost_and_no_step_or_event_repeats_while_every_part_fails() {
    let scratch = TempDir::new().unwrap();
    fs::set_permissions(scratch.path(), Permissions::from_mode(0o711)).unwrap();
    let (mut postgres, mut temporal) =
        tokio::join!(Service::start("postgres", &scratch), Service::start("temporal", &scratch));
    let mut install = Install::new().await;
    install.scale_out().await;
    install
        .set("WORKSTEAD_DATABASE_URL", &format!("postgres://test:test@127.0.0.1:{}/postgres", postgres.port));
    install.temporal = Some(format!("127.0.0.1:{}", temporal.port));
    install.start().await;
    let mut workers = vec![
        install.worker.take().unwrap(),
        install.start_worker(&[]).await,
        install.start_worker(&[]).await,
    ];
    let (mut other, other_origin) = install.start_other_server().await;

    let studio = Studio::on(install).await;
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    studio.model.respond(move |sent| {
        let is_step = sent.system().contains("GOAL-");
        counter.fetch_add(is_step.into(), Relaxed);
        if is_step { diligent(sent) } else { say("Hello") }
    });
    for project in 0..PROJECTS {
        studio.project(&format!("p{project}")).await;
        let process = json!({"type": "workflow", "steps": [step("One", "a"), step("Two", "b")]});
        studio.put(&format!("/projects/p{project}/process"), process).await;
    }
    let chats = join_all((0..CHATS).map(|_| studio.chat())).await;
    let origins = Mutex::new([studio.origin.clone(), other_origin]);
    let visitor = Visitor { install: &studio, origins, tries: AtomicUsize::new(0) };

    let faults = ["kill", "pause", "server", "postgres", "kill", "temporal", "pause", "stop", "kill"];
    let storm = async {
        for (number, fault) in faults.into_iter().enumerate() {
            while calls.load(Relaxed) < CALLS * (number + 1) / (faults.len() + 1) {
                sleep(BEAT / 10).await;
            }
            workers.rotate_left(1);
            match fault {
                "kill" | "stop" => {
                    workers.remove(0).end(if fault == "kill" { Signal::KILL } else { Signal::TERM }).await;
                    workers.insert(0, studio.start_worker(&[]).await);
                }
                "pause" => {
                    workers[0].signal(Signal::STOP);
                    sleep(PAUSE).await;
                    workers[0].signal(Signal::CONT);
                }
                "server" => {
                    other.signal(Signal::KILL);
                    let origin;
                    (other, origin) = studio.start_other_server().await;
                    visitor.origins.lock().unwrap()[1] = origin;
                }
                "postgres" => postgres.restart().await,
                _ => temporal.restart().await,
            }
        }
    };
    let is_over = AtomicBool::new(false);
    let work = async {
        let ((), acknowledged) = tokio::join!(storm, visitor.give_tasks(&calls));
        is_over.store(true, Relaxed);
        acknowledged
    };
    let talking = join_all(chats.iter().map(|chat| visitor.talk(chat, &is_over)));
    let (mut acknowledged, _, heard) =
        tokio::join!(work, talking, join_all(chats.iter().map(|chat| visitor.listen(chat))));

    assert!(heard.iter().any(|(_, connections)| *connections > 1));
    for (chat, (events, _)) in chats.iter().zip(heard) {
        let stored = studio.sql(&format!("SELECT COUNT(*) FROM events WHERE chat_id = '{chat}'")).await;
        assert_eq!(stored.trim(), events.len().to_string());
    }
    assert_ne!(
        studio.sql("SELECT COUNT(*) FROM runs WHERE epoch > 2").await.trim(),
        "0",
        "no run was taken over"
    );
    assert_eq!(acknowledged.len(), TASKS);
    for project in 0..PROJECTS {
        let tasks = studio.get(&format!("/projects/p{project}/tasks?limit=500")).await;
        for id in tasks.each("id") {
            acknowledged.remove(id);
            let task = studio.get(&format!("/tasks/{id}")).await;
            assert_eq!((task["status"].text(), path_of(&task)), ("done", vec!["One", "Two"]), "{task:#}");
            for placement in task["history"].list().iter().flat_map(|visit| visit["placements"].list()) {
                let ends = studio.logged(placement["chatId"].text(), "ended").await;
                assert_eq!(ends.iter().filter(|end| end["status"] == "done").count(), 1, "{ends:#?}");
            }
        }
        // No step was done in a chat that its task has forgotten.
        assert_eq!(
            studio.get(&format!("/projects/p{project}/deletion")).await["chats"],
            2 * tasks.each("id").len()
        );
    }
    assert_eq!(acknowledged, BTreeSet::new());
}
