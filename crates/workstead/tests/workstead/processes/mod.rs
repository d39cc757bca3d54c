//! A project's process: saving it, what is refused, and what becomes of it when agents and projects go.

mod cycles;
mod files;
mod starts;

use serde_json::{Value, json};

use crate::harness::{Install, Json, Method, Signal, assert_has, assert_lacks};

/// The project `site`, with the agents Ada and Bo, whose goals are `ADA-goal` and `BO-goal`.
struct Site {
    id: String,
    /// Of its process.
    path: String,
}

impl Site {
    async fn new() -> (Install, Self) {
        let install = Install::serving().await;
        let site = Self::within(&install, "personal").await;
        (install, site)
    }

    /// In a workspace that is shared with these people.
    async fn shared(install: &Install, people: &[&str]) -> Self {
        install.post("/workspaces", json!({"name": "Studio", "shared": true})).await;
        for person in people {
            install.put(&format!("/workspaces/team.studio/members/{person}"), Value::Null).await;
        }
        Self::within(install, "team.studio").await
    }

    async fn within(install: &Install, workspace: &str) -> Self {
        for (name, goal) in [("Ada", "ADA-goal"), ("Bo", "BO-goal")] {
            install
                .post(&format!("/agents?workspace={workspace}"), json!({"name": name, "goal": goal}))
                .await;
        }
        Self::of(&install.post(&format!("/projects?workspace={workspace}"), json!({"name": "Site"})).await)
    }

    fn of(project: &Value) -> Self {
        let id = project["id"].text();
        Self { id: id.into(), path: format!("/projects/{id}/process") }
    }

    fn at(&self, rest: &str) -> String {
        format!("/projects/{}{rest}", self.id)
    }

    fn firings(&self, schedule: &str) -> String {
        format!("/folders/{}/schedules/{schedule}/firings", self.id)
    }
}

fn step(name: &str, agents: &[&str]) -> Value {
    json!({"name": name, "placements": agents.iter().map(|agent| json!({"agent": agent})).collect::<Vec<_>>()})
}

fn review(name: &str) -> Value {
    json!({"name": name, "review": {}})
}

fn workflow(steps: &[Value]) -> Value {
    json!({"type": "workflow", "steps": steps})
}

fn cycle(steps: &[Value]) -> Value {
    json!({"type": "cycle", "steps": steps})
}

fn placements(process: &Value) -> Vec<&Value> {
    process["steps"].list().iter().flat_map(|step| step["placements"].list()).collect()
}

fn ids(process: &Value) -> Vec<String> {
    placements(process).into_iter().map(|placement| placement["id"].text().into()).collect()
}

#[tokio::test]
async fn a_save_is_checked_against_the_version_that_was_opened_and_placements_keep_their_ids() {
    let (install, site) = Site::new().await;
    assert_eq!(
        install.get(&site.path).await,
        json!({"type": "workflow", "version": 0, "steps": [], "starts": []})
    );
    let first = workflow(&[step("Draft", &["ada", "Bo"]), review("Check"), step("Send", &["ada"])]);
    let first = install.put(&site.path, first).await;
    assert_eq!(install.get(&site.path).await, first);
    assert_eq!(first["steps"][1]["review"]["reviewers"], json!(["Owner"]));

    let mut next = workflow(&[step("Send", &["ada"]), step("Write", &["bo", "ada"])]);
    next["version"] = json!(0);
    install.attempt(Method::PUT, &site.path, next.clone()).await.refused(409, "stale");
    next["version"] = json!(1);
    let second = install.put(&site.path, next).await;
    assert_eq!(second["version"], 2);
    assert!(ids(&second).into_iter().eq(ids(&first).into_iter().rev()));

    let uses = install.get("/agents/bo/use").await;
    assert_eq!(
        (&uses["projects"][0]["placed"], &uses["projects"][0]["linked"]),
        (&json!(true), &json!(false))
    );
    install.put(&site.path, workflow(&[])).await;
    assert_eq!(install.get("/agents/bo/use").await["projects"], json!([]));
}

#[tokio::test]
async fn what_cannot_work_is_refused_with_its_place_and_its_cause() {
    let (install, site) = Site::new().await;
    let (draft, stranger) = (step("Draft", &["ada"]), install.person("sam", "Default", "member").await);
    let reviewed_by = |review| workflow(&[draft.clone(), json!({"name": "Check", "review": review})]);
    let placed = |placement| [json!({"name": "Draft", "placements": [placement]})];
    let started = |mut process: Value, request, schedule: Value| {
        process["starts"] = json!([{"request": request, "schedule": schedule}]);
        process
    };
    let many: Vec<_> = (0..51).map(|n| step(&n.to_string(), &["ada"])).collect();
    for (process, cause) in [
        (workflow(&[step(" ", &["ada"])]), "Step 1: The name is empty"),
        (
            workflow(&[draft.clone(), step("draft ", &["bo"])]),
            "Step 2, \"draft\": Another step has this name",
        ),
        (workflow(&[step("Draft", &[])]), "It has no agent"),
        (workflow(&[step("Draft", &["nobody"])]), "There is no agent \"nobody\""),
        (workflow(&[step("Draft", &["ada", "Ada"])]), "Ada is placed on it twice"),
        (workflow(&[review("Check"), draft.clone()]), "cannot start with a review"),
        (cycle(&[review("Check")]), "only review steps"),
        (cycle(&[json!({"name": "A", "review": {}, "placements": [{"agent": "ada"}]})]), "Only people act"),
        (workflow(&many), "50 steps at most"),
        (reviewed_by(json!({"people": ["sam@example.com"]})), "sam@example.com does not take part"),
        (reviewed_by(json!({"people": [stranger.id]})), "does not take part"),
        (reviewed_by(json!({"role": "viewer"})), "A viewer cannot decide"),
        (workflow(&placed(json!({"agent": "ada", "schedule": "@daily"}))), "Only a cycle's placements sweep"),
        (cycle(&placed(json!({"agent": "ada", "sweeps": true}))), "needs a schedule"),
        (
            cycle(&placed(json!({"agent": "ada", "schedule": "daily at 9"}))),
            "\"Draft\": Cron has five fields",
        ),
        (started(cycle(&placed(json!({"agent": "ada"}))), "Go", json!("@daily")), "Only a workflow"),
        (
            started(workflow(&placed(json!({"agent": "ada"}))), " ", json!("@daily")),
            "start 1: The request is empty",
        ),
    ] {
        assert_has(
            &install.attempt(Method::PUT, &site.path, process).await.refused(422, "bad-process"),
            cause,
        );
    }
    let past = started(workflow(&[draft]), "Go", json!({"at": "2001-01-01 09:00"}));
    let refusal = install.attempt(Method::PUT, &site.path, past).await.refused(422, "bad-schedule");
    assert_has(&refusal, "Scheduled start 1: That time has passed");
    assert_eq!(install.get(&site.path).await["version"], 0);
}

#[tokio::test]
async fn a_deleted_agents_placement_says_so_and_works_again_once_it_is_restored() {
    let (install, site) = Site::new().await;
    let saved = install.put(&site.path, cycle(&[step("Watch", &["ada", "bo"])])).await;
    let (ada, [watch, other]) = (install.get("/agents/ada").await, ids(&saved).try_into().unwrap());
    install.delete("/agents/ada").await;

    assert_has(
        placements(&install.get(&site.path).await)[0]["problem"].text(),
        "Ada was deleted. Restore it",
    );
    let firing = install.post(&site.firings(&watch), Value::Null).await;
    assert_eq!(firing["status"], "failed");
    assert_has(firing["detail"].text(), "Ada was deleted");
    assert!(install.model.requests().is_empty());
    install.attempt(Method::GET, &site.at("/process/file"), Value::Null).await.refused(422, "bad-process");
    install.patch(&site.at(&format!("/process/schedules/{other}")), json!({"on": true})).await;

    install.restore(&ada).await;
    assert_eq!(placements(&install.get(&site.path).await)[0]["problem"], Value::Null);
    assert_eq!(site.sweep(&install, &watch).await["status"], "done");
}

#[tokio::test]
async fn a_project_that_is_shared_keeps_its_steps_but_no_personal_agent() {
    let (install, site) = Site::new().await;
    let saved = install.put(&site.path, cycle(&[step("Watch", &["ada"]), review("Decide")])).await;
    install.post("/workspaces", json!({"name": "Studio", "shared": true})).await;
    let to = json!({"workspace": "team.studio"});
    install.model.play([cycles::raise("Private?")]);
    let sweep = site.sweep(&install, &ids(&saved)[0]).await;
    // Its private copy would hold the project back too.
    install.get(&format!("/chats/{}/proposal?wait=300", sweep["chatId"].text())).await;
    assert_has(
        &install.attempt(Method::POST, &site.at("/move"), to.clone()).await.refused(409, "busy"),
        "question",
    );
    let question = cycles::path_of(&install.get(&site.at("/decisions")).await["items"][0]);
    install.post(&question, json!({"decision": "reject"})).await;
    install.post(&site.at("/move"), to).await;
    install.attempt(Method::GET, &question, Value::Null).await.refused(404, "not-found");

    let moved = install.get(&site.path).await;
    assert_has(placements(&moved)[0]["problem"].text(), "personal one that stayed behind");
    assert_lacks(&moved.to_string(), "Ada");
    assert_eq!(install.post(&site.firings(&ids(&saved)[0]), Value::Null).await["status"], "failed");
    let personal = cycle(&[step("Watch", &[placements(&saved)[0]["agent"].text()])]);
    let refusal = install.attempt(Method::PUT, &site.path, personal).await.refused(422, "bad-process");
    assert_has(&refusal, "not in this workspace");
}

#[tokio::test]
async fn the_drives_agent_is_placed_only_where_everyone_takes_part() {
    let (install, site) = Site::new().await;
    install.patch("/agents/ada", json!({"home": "drive"})).await;
    let process = cycle(&[step("Watch", &["ada"])]);
    let saved = install.put(&site.path, process.clone()).await;

    install.person("sam", "Default", "member").await;
    assert_has(placements(&install.get(&site.path).await)[0]["problem"].text(), "Ada lives on the drive");
    assert_eq!(install.post(&site.firings(&ids(&saved)[0]), Value::Null).await["status"], "failed");
    install.attempt(Method::PUT, &site.path, process).await.refused(422, "agent-on-drive");
}

#[tokio::test]
async fn a_process_goes_to_the_trash_with_its_project_and_is_purged_with_it() {
    let (mut install, site) = Site::new().await;
    let saved = install.put(&site.path, workflow(&[step("Draft", &["ada"])])).await;
    install.put(&site.at("/process/webhook"), json!({"request": "Go"})).await;
    install.delete(&site.at("")).await;
    install.attempt(Method::GET, &site.path, Value::Null).await.refused(404, "not-found");
    install.restore(&json!({"id": site.id})).await;
    assert_eq!(install.get(&site.path).await, saved);

    install.delete(&site.at("")).await;
    install.age_trash(31).await;
    install.restart(Signal::TERM).await;
    Install::until("the purge", async || install.get("/trash").await["items"] == json!([])).await;
    assert_eq!((install.rows("processes").await, install.rows("hooks").await), (0, 0));
}
