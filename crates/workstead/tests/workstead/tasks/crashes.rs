//! The server is killed again and again while tasks move and people decide.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use workstead_scripted::{Reply, Sent};

use super::{Studio, TASKS, output, parallel, path_of, review, step, who};
use crate::harness::{Install, Json, Method, Signal, write};

const KILLS: u64 = 200;
const SEED: u64 = 7;
const OPEN_AT_ONCE: usize = 3;
/// After this long with no call to the model, all tasks are likely to wait for a person.
const LULL: Duration = Duration::from_millis(150);
const PATH: [&str; 7] = ["Both", "Turns", "Check", "Both", "Turns", "Check", "Send"];

fn draw(kill: u64, purpose: &str, below: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    (SEED, kill, purpose).hash(&mut hasher);
    hasher.finish() % below
}

/// Names the chat that a request comes from: its task, its step and its agent.
fn file_of(sent: &Sent) -> String {
    let said = sent.said_by("user").concat();
    let word_after = |mark| said.split_once(mark).unwrap().1.split(['"', '\n']).next().unwrap();
    format!("{}-{}-{}.txt", word_after("The request:\n"), word_after("You work on the step \""), who(sent))
}

/// Writes its file, again if it is told that the outcome is unknown, and then answers.
pub(super) fn diligent(sent: &Sent) -> Reply {
    let is_written = sent.results().last().is_some_and(|result| !result.contains("unknown"));
    if is_written { output(sent) } else { write(&file_of(sent), "Done\n") }
}

/// Each task is sent back once. Then every fourth is rejected, and the others advance.
fn is_rejected(title: &str) -> bool {
    title.trim_start_matches('T').parse::<usize>().unwrap() % 4 == 3
}

/// What the server has said, and must never take back.
#[derive(Default)]
struct Books {
    started: usize,
    model_calls: Arc<AtomicUsize>,
    open: BTreeSet<String>,
    acknowledged: Vec<String>,
    decided: BTreeSet<(String, u64)>,
    /// The chats of the placements that were seen to be done, with the placement as it was.
    done: BTreeMap<String, Value>,
}

impl Books {
    /// Looks at each open task, and returns the requests that people would now make.
    async fn look(&mut self, studio: &Studio) -> Vec<(String, Value)> {
        let mut wishes = Vec::new();
        let listed = studio.get(&format!("{TASKS}?open=true")).await;
        self.open.extend(listed.each("id").into_iter().map(String::from));
        for id in self.open.clone() {
            let task = studio.get(&format!("/tasks/{id}")).await;
            self.note_done(&task);
            if let Some(visit) = task["review"]["visit"].as_u64() {
                assert!(!self.decided.contains(&(id.clone(), visit)), "a decision was lost: {task:#}");
                let last = if is_rejected(task["title"].text()) { "reject" } else { "advance" };
                let decision = if visit == 2 { "send-back" } else { last };
                wishes.push((
                    format!("/tasks/{id}/decision"),
                    json!({"decision": decision, "comment": "So", "step": "Both", "visit": visit}),
                ));
            } else if task["status"] != "running" {
                assert_ne!(task["status"], "waiting", "{task:#}");
                self.open.remove(&id);
            }
        }
        wishes
    }

    fn note_done(&mut self, task: &Value) {
        let placements = task["history"].list().iter().flat_map(|visit| visit["placements"].list());
        for placement in placements.filter(|placement| placement["status"] == "done") {
            let first =
                self.done.entry(placement["chatId"].text().into()).or_insert_with(|| placement.clone());
            assert_eq!(first, placement);
        }
    }

    fn note_answer(&mut self, body: &Value, task: &Value) {
        let id = task["id"].text().to_owned();
        if let Some(visit) = body["visit"].as_u64() {
            assert!(self.decided.insert((id, visit)), "a decision was taken twice");
        } else {
            self.open.insert(id.clone());
            self.acknowledged.push(id);
        }
    }
}

/// One life of the server, which ends at a drawn moment: amid people's requests, or soon after a model call.
async fn live_and_die(studio: &mut Studio, books: &mut Books, kill: u64) {
    let mut wishes = books.look(studio).await;
    if books.open.len() < OPEN_AT_ONCE {
        wishes.push((TASKS.into(), json!({"text": format!("T{}", books.started)})));
        books.started += 1;
    }
    let send = |(path, body): (String, Value)| {
        let request = studio.request(Method::POST, &path).json(&body);
        tokio::spawn(async move {
            let task = request.send().await.ok()?.json::<Value>().await.ok()?;
            assert!(task["id"].is_string(), "{path}: {task}");
            Some((body, task))
        })
    };
    let asking: Vec<_> = wishes.into_iter().map(send).collect();
    let calls = books.model_calls.load(Ordering::Relaxed) + usize::try_from(draw(kill, "calls", 6)).unwrap();
    let _ = timeout(LULL, studio.model.wait_for(calls)).await;
    sleep(Duration::from_micros(draw(kill, "delay", 40_000))).await;
    studio.end(Signal::KILL).await;
    for asked in asking {
        if let Some((body, task)) = asked.await.unwrap() {
            books.note_answer(&body, &task);
        }
    }
    studio.start().await;
}

#[tokio::test]
async fn no_task_is_lost_and_no_finished_placement_or_decision_repeats() {
    // Scaled out, each kill would cost a lease. The storm is this test's like there.
    let mut install = Install::new().await;
    install.stay_on_one_machine();
    install.start().await;
    let (mut studio, mut books) = (Studio::on(install).await, Books::default());
    let calls = Arc::clone(&books.model_calls);
    studio.model.respond(move |sent| {
        calls.fetch_add(1, Ordering::Relaxed);
        diligent(sent)
    });
    studio.lay_out(&[parallel("Both", "ab"), step("Turns", "ca"), review("Check"), step("Send", "b")]).await;
    for kill in 0..KILLS {
        live_and_die(&mut studio, &mut books, kill).await;
    }
    loop {
        for (path, body) in books.look(&studio).await {
            books.note_answer(&body, &studio.post(&path, body.clone()).await);
        }
        let Some(open) = books.open.first() else { break };
        studio.get(&format!("/tasks/{open}?wait=300")).await;
    }

    let tasks = studio.get(&format!("{TASKS}?limit=500")).await;
    let (ids, mut all_chats) = (tasks.each("id"), BTreeSet::new());
    assert!(
        ids.len() > OPEN_AT_ONCE && books.acknowledged.iter().all(|id| ids.contains(&id.as_str())),
        "{tasks:#}"
    );
    for id in &ids {
        let task = studio.get(&format!("/tasks/{id}")).await;
        books.note_done(&task);
        let title = task["title"].text();
        let (status, visits) = if is_rejected(title) { ("rejected", 6) } else { ("done", 7) };
        assert_eq!((task["status"].text(), &path_of(&task)[..]), (status, &PATH[..visits]));
        for placement in task["history"].list().iter().flat_map(|visit| visit["placements"].list()) {
            let chat = placement["chatId"].text();
            let ends = studio.logged(chat, "ended").await;
            assert_eq!(ends.iter().filter(|end| end["status"] == "done").count(), 1, "{ends:#?}");
            all_chats.insert(chat.to_owned());
        }
        for file in ["Both-a", "Both-b", "Turns-c", "Turns-a"] {
            let is_there = studio.project.folder.join(format!("{title}-{file}.txt")).exists();
            assert_eq!(is_there, !is_rejected(title), "{title}-{file}");
        }
    }
    // No placement was done in a chat that its task has forgotten, and none is there that no task names.
    assert_eq!(books.done.keys().cloned().collect::<BTreeSet<_>>(), all_chats);
    let counted = studio.get("/projects/demo/deletion").await;
    assert_eq!(counted["chats"], all_chats.len());
    assert_eq!(
        studio.get("/projects/demo/memory?limit=500").await.each("author"),
        vec!["person"; 2 * ids.len()]
    );
}
