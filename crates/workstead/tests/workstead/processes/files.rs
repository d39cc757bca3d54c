//! Export, import and the templates.

use serde_json::{Value, json};

use super::{Site, cycle, ids, placements, step, workflow};
use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks};

impl Site {
    async fn export(&self, install: &Install) -> String {
        install.get(&self.at("/process/file")).await["text"].text().into()
    }

    async fn import(&self, install: &Install, file: impl Into<Vec<u8>>) -> Answer {
        Answer::to(install.request(Method::PUT, &self.at("/process/file")).body(file.into())).await
    }
}

#[tokio::test]
async fn a_file_works_in_another_organization_and_brings_no_rights_and_nothing_that_fires() {
    let mut install = Install::serving().await;
    let (ann, sam) =
        (install.person("ann", "Default", "member").await, install.person("sam", "Other", "owner").await);
    let site = Site::shared(&install, &[&ann.id]).await;
    let ada = json!({"guardrails": "Never: send.\n# Ask first", "tools": {"off": ["grep"], "on": []}, "rights": {"delegation": "ask"}});
    install.patch("/agents/ada?workspace=team.studio", ada).await;
    install.put("/agents/ada/playbook?workspace=team.studio", json!({"stages": [{"title": "Read"}]})).await;
    let mut process =
        workflow(&[step("Draft", &["ada", "bo"]), json!({"name": "Check", "review": {"people": [ann.id]}})]);
    process["steps"][0]["parallel"] = json!(true);
    process["starts"] =
        json!([{"request": "Report", "schedule": {"cron": "0 9 * * 1", "timeZone": "Europe/Berlin"}}]);
    let saved = install.put(&site.path, process).await;
    let file = site.export(&install).await;
    for hidden in [&ids(&saved)[0], &ann.id, "delegation", "grep"] {
        assert_lacks(&file, hidden);
    }
    // Where it came from, it changes nothing.
    let again = site.import(&install, file.clone()).await.ok();
    assert_eq!(
        (&again["process"]["steps"], &again["process"]["starts"]),
        (&saved["steps"], &saved["starts"])
    );
    assert_eq!(again["notes"], json!([]));

    install.act_as(&sam.token);
    let bo = install.post("/agents", json!({"name": "bo", "goal": "Sam's own"})).await;
    let theirs = Site::of(&install.post("/projects", json!({"name": "Theirs"})).await);
    let imported = theirs.import(&install, file.clone()).await.ok();
    for note in
        ["New agents: Ada.", "otherwise: bo.", "is yours: ann@example.com.", "off until you switch them on"]
    {
        assert_has(&imported["notes"].to_string(), note);
    }
    assert_has(&imported["notes"].to_string(), "has no checks");
    assert_eq!(install.get("/agents/bo").await, bo);
    let made = install.get("/agents/ada").await;
    assert_eq!(
        (&made["guardrails"], &made["playbook"][0]["title"]),
        (&json!("Never: send.\n# Ask first"), &json!("Read"))
    );
    assert_eq!((&made["rights"], &made["tools"]), (&bo["rights"], &bo["tools"]));
    let process = &imported["process"];
    assert_eq!(process["steps"][0]["parallel"], true);
    assert_eq!(process["steps"][1]["review"]["people"], json!([sam.id]));
    assert_eq!(
        (&process["starts"][0]["on"], &process["starts"][0]["schedule"]),
        (&json!(false), &saved["starts"][0]["schedule"])
    );
}

#[tokio::test]
async fn an_import_switches_no_sweep_on_whatever_its_file_says() {
    let (install, site) = Site::new().await;
    let placed = |agent| json!({"agent": agent, "schedule": "0 9 * * *"});
    install
        .put(&site.path, cycle(&[json!({"name": "Watch", "placements": [placed("ada"), placed("bo")]})]))
        .await;
    let file = "\u{feff}type: cycle\r\nsteps:\r\n- name: Watch\r\n  placements:\r\n  - {agent: ada, schedule: 0 9 * * *}\r\n  \
                - {agent: bo, schedule: '* * * * *', sweeps: true}\r\n  - {agent: assistant, schedule: '@daily', sweeps: true}";
    let imported = site.import(&install, file).await.ok();
    let switches: Vec<_> =
        placements(&imported["process"]).into_iter().map(|it| it["sweeps"].clone()).collect();
    assert_eq!(switches, [true, false, false]);
}

#[tokio::test]
async fn a_bad_file_is_refused_with_its_cause_and_makes_nothing() {
    let (install, site) = Site::new().await;
    let start = "type: workflow\nsteps:\n- name: Draft\n  placements: [{agent: New}]\n";
    let with = |rest: &str| format!("{start}{rest}").into_bytes();
    for (file, cause) in [
        (Vec::new(), "empty"),
        (b"type: cycle\nsteps: []".into(), "no steps"),
        (b"type: caf\xe9".into(), "UTF-8"),
        (b"- title: A playbook".into(), "not a process file"),
        (with(""), "There is no agent \"New\""),
        (with("  paralel: true\n"), "line 5"),
        (with("agents: [{name: New, rights: {delegation: full}}]"), "rights"),
        (with("agents: [{name: New}, {name: new}]"), "described twice"),
        (with("agents: [{name: New, avatar: two}]"), "Agent 1: An avatar"),
        (with("- name: Check\n  review:\nagents: [{name: New}]"), "review: {}"),
        (
            with(
                "starts: [{request: Go, schedule: {cron: '@daily', timeZone: Mars}}]\nagents: [{name: New}]",
            ),
            "Mars",
        ),
    ] {
        assert_has(&site.import(&install, file).await.refused(422, "bad-process"), cause);
    }
    let stale =
        install.request(Method::PUT, &site.at("/process/file?version=3")).body(with("agents: [{name: New}]"));
    Answer::to(stale).await.refused(409, "stale");
    assert_eq!(install.get("/agents").await.each("name"), ["Assistant", "Ada", "Bo"]);
    install.attempt(Method::GET, &site.at("/process/file"), Value::Null).await.refused(404, "not-found");
}

#[tokio::test]
async fn every_template_runs_as_it_is() {
    let (install, site) = Site::new().await;
    let templates = install.get("/process-templates").await;
    assert_eq!(templates["items"].list().len(), 4);
    for template in templates["items"].list() {
        let path = site.at("/process/file?timeZone=Asia/Tokyo");
        let process = install.upload(&path, template["text"].text()).await["process"].take();
        let before = install.model.requests().len();
        if process["type"] == "cycle" {
            assert_eq!(placements(&process)[0]["schedule"]["timeZone"], "Asia/Tokyo");
            for placement in ids(&process) {
                assert_eq!(site.sweep(&install, &placement).await["status"], "done");
            }
        } else {
            let task = install.post(&site.at("/tasks"), json!({"text": "Go"})).await;
            let task = install.get(&format!("/tasks/{}?wait=300", task["id"].text())).await;
            assert_eq!((task["status"].text(), task["step"].text()), ("waiting", "Approve"));
        }
        let sent: String =
            install.model.requests()[before..].iter().map(workstead_scripted::Sent::system).collect();
        for placement in placements(&process) {
            let agent = install.get(&format!("/agents/{}", placement["agent"].text())).await;
            assert!(agent["goal"].text().len() > 100);
            assert_has(&sent, agent["goal"].text());
        }
    }
}
