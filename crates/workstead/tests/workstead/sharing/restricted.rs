//! A project for named people is not there for anyone else.

use serde_json::{Value, json};
use workstead_scripted::call;

use super::{Ann, Bob, IN, MEMBERS, Owner, Team};
use crate::harness::{Answer, Events, Install, Json, LongCommand, Method, Signal, assert_lacks, write};

/// A project for Ann alone, and a chat in it that has spoken of zebras.
async fn secret(team: &Team) -> (String, String) {
    let new = json!({"name": "Merger", "agent": "assistant", "people": [team.id(Ann)]});
    let (project, chat) = team.work(new).await;
    team.ask(&chat, "zebra plans").await;
    (project, chat)
}

/// The lists of the workspace that are not empty.
async fn filled(team: &Team) -> Vec<&'static str> {
    let (agent, mut filled) = (team.get(&format!("/agents/assistant{IN}")).await, Vec::new());
    for (name, list) in [
        ("projects", format!("/projects{IN}")),
        ("agent's projects", format!("/projects{IN}&agentId={}", agent["id"].text())),
        ("chats", format!("/chats{IN}")),
        ("board", format!("/chats{IN}&status=todo")),
        ("unbound", format!("/chats{IN}&unbound=true")),
        ("hits", format!("/search{IN}&q=zebra")),
        ("trash", format!("/trash{IN}")),
        ("inbox", "/inbox".into()),
    ] {
        filled.extend(team.get(&list).await["items"].list().first().map(|_| name));
    }
    filled
}

#[tokio::test]
async fn every_route_and_list_keeps_it_from_the_others() {
    let mut team = Team::new().await;
    let (project, chat) = secret(&team).await;
    team.patch(&format!("/chats/{chat}"), json!({"status": "todo"})).await;
    team.upload(&format!("/projects/{project}/files/a"), "one").await;
    team.upload(&format!("/projects/{project}/files/a"), "two").await;
    let on_copy = team.post(&format!("/chats{IN}"), json!({"projectId": project, "privateCopy": true})).await;
    team.model.play([write("c", "text"), workstead_scripted::say("Done.")]);
    team.ask(on_copy["id"].text(), "Propose").await;
    let proposed = team.get(&format!("/chats/{}/proposal?wait=80", on_copy["id"].text())).await;
    team.patch(&format!("/projects/{project}"), json!({"rights": {"delegation": "ask"}})).await;
    team.model.play([write("b", "text")]);
    let run = team.send(&chat, "Write").await;
    let approval = team.awaited(&run).await;
    assert_eq!(
        filled(&team).await,
        ["projects", "agent's projects", "chats", "board", "hits", "trash", "inbox"]
    );
    let trashed = team.get(&format!("/trash{IN}")).await;

    // To the others, each id must be like one that never existed.
    let unknown = "01900000-0000-7000-8000-000000000000";
    let ids = [
        ("/projects/{", project.as_str()),
        ("/folders/{", &project),
        ("/chats/{", &chat),
        ("/runs/{", &run),
        ("/proposals/{", proposed["proposal"]["id"].text()),
        ("/approvals/{", approval["id"].text()),
        ("/trash/{", trashed.each("id")[0]),
    ];
    let bodies = [
        json!({}),
        json!({"text": "x"}),
        json!({"people": null}),
        json!({"choice": "once"}),
        json!({"command": "true"}),
        json!({"path": "a"}),
        json!({"off": [], "on": []}),
    ];
    let (routes, mut walked) = (team.routes().await, 0);
    for who in [Bob, Owner] {
        assert_eq!(filled(team.be(who)).await, [""; 0]);
        for (method, template) in &routes {
            let Some((_, id)) = ids.iter().find(|(start, _)| template.starts_with(start)) else { continue };
            for body in if method == Method::GET { &[Value::Null][..] } else { &bodies } {
                let ask = async |id| team.attempt(method.clone(), &fill(template, id), body.clone()).await;
                let (real, made_up) = (ask(id).await, ask(unknown).await);
                assert!(real.status >= 400, "{real:#?}");
                assert_eq!(real.body.replace(id, unknown), made_up.body, "{method} {template}");
                walked += usize::from(real.status == 404);
            }
        }
    }
    assert!(walked > 200, "only {walked} requests got as far as the check");

    let (_, own) = team.be(Bob).work(json!({"name": "Open"})).await;
    let into = json!({"projectId": project});
    team.attempt(Method::POST, &format!("/chats{IN}"), into.clone()).await.refused(404, "not-found");
    team.attempt(Method::PATCH, &format!("/chats/{own}"), into).await.refused(404, "not-found");
    team.attempt(Method::PATCH, &format!("/projects/open{IN}"), json!({"name": "Merger"}))
        .await
        .refused(409, "name-taken");
    let [found] = team.results(&own, [call("search_chats", json!({"query": "zebra"}))]).await;
    assert_lacks(&found, "plans");
}

/// The path with this id as its first parameter.
fn fill(template: &str, id: &str) -> String {
    let mut values = [id].into_iter().chain(std::iter::repeat("1"));
    let parts =
        template.split('/').map(|part| if part.starts_with('{') { values.next().unwrap() } else { part });
    parts.collect::<Vec<_>>().join("/") + IN
}

#[tokio::test]
async fn it_stays_closed_through_delete_restore_and_purge() {
    let mut team = Team::new().await;
    let (project, chat) = secret(&team).await;
    let fork = team.post(&format!("/chats/{chat}/fork"), json!({})).await;
    team.delete(&format!("/projects/{project}")).await;
    team.delete(&format!("/chats/{}", fork["id"].text())).await;
    assert_eq!(team.get(&format!("/trash{IN}")).await.each("kind"), ["chat", "project"]);
    assert_eq!(filled(team.be(Bob)).await, [""; 0]);
    team.call(Method::POST, &format!("/trash/{project}/restore")).await.refused(404, "not-found");

    team.be(Ann).restore(&json!({"id": project})).await;
    assert_eq!(team.get(&format!("/projects/{project}/people")).await["restricted"], true);
    assert_eq!(filled(team.be(Bob)).await, [""; 0]);

    team.be(Ann).delete(&format!("/projects/{project}")).await;
    team.age_trash(31).await;
    team.restart(Signal::TERM).await;
    Install::until("the trash to be emptied", async || team.rows("trash").await == 0).await;
    team.be(Ann).get(&format!("/chats/{chat}")).await;
    team.be(Bob).assert_missing(&format!("/chats/{chat}")).await;
}

#[tokio::test]
async fn with_its_last_person_gone_it_is_open_to_nobody_until_an_admin_takes_it_over() {
    let mut team = Team::new().await;
    let (project, _) = secret(&team).await;
    let (path, outsider) = (format!("/projects/{project}"), team.person("eve", "Default", "member").await);
    for (body, code) in [
        (json!({"people": []}), "invalid"),
        (json!({}), "invalid"),
        (json!({"people": [outsider.id]}), "not-a-member"),
    ] {
        team.attempt(Method::PUT, &format!("{path}/people"), body).await.refused(422, code);
    }
    team.be(Owner);
    team.delete(&format!("{MEMBERS}/{}", team.id(Ann))).await;
    team.add(team.id(Ann)).await;
    for who in [Ann, Bob, Owner] {
        team.be(who).assert_missing(&path).await;
    }
    assert_eq!(team.get(MEMBERS).await["abandoned"], 1);

    let takeover = "/workspaces/team.studio/takeover";
    team.be(Ann).call(Method::POST, takeover).await.refused(403, "forbidden");
    assert_eq!(team.be(Owner).call(Method::POST, takeover).await.status, 204);
    assert_eq!(team.get(&format!("{path}/people")).await.each("name"), ["Owner"]);
    assert_eq!(team.audited("project.taken-over").await.len(), 1);
    assert_eq!(
        team.audited("project.people-changed").await,
        ["A private project: Is now for ann@example.com"]
    );
}

#[tokio::test]
async fn its_changes_are_not_hinted_to_the_others() {
    let mut team = Team::new().await;
    let mut hints = Events::open(team.be(Bob).request(Method::GET, &format!("/events{IN}"))).await;
    let (project, chat) = secret(team.be(Ann)).await;
    team.post(&format!("/folders/{project}/jobs"), json!({"command": "true"})).await;
    team.patch(&format!("/projects/{project}"), json!({"rights": {"delegation": "ask"}})).await;
    team.model.play([write("b", "text")]);
    team.awaited(&team.send(&chat, "Write").await).await;

    let agent = team.post(&format!("/agents{IN}"), json!({"name": "Last"})).await;
    assert_eq!(hints.until("agent").await, [json!({"type": "agent", "id": agent["id"]})]);
}

#[tokio::test]
async fn its_chats_cannot_write_to_the_home_that_all_members_read() {
    let team = Team::new().await;
    let (project, chat) = secret(&team).await;
    let memory = format!("/agents/assistant/files/MEMORY.md{IN}");
    team.results(&chat, [write("home:/MEMORY.md", "zebra")]).await;
    team.assert_missing(&memory).await;

    team.name(&project, Value::Null).await;
    team.results(&chat, [write("home:/MEMORY.md", "zebra")]).await;
    assert_eq!(team.download(&memory).await, "zebra");
}

#[tokio::test]
async fn whoever_is_taken_off_loses_their_run_terminal_streams_and_preview() {
    for from_workspace in [false, true] {
        let mut team = Team::new().await;
        let (project, chat) = team.work(json!({"name": "Site"})).await;
        let folder = format!("/folders/{project}");
        let kept = team.post(&format!("{folder}/jobs"), json!({"command": "sleep 600"})).await;
        let path = team.be(Owner).get(&format!("/projects/{project}")).await["path"].take();
        let mut command = LongCommand::script(&team, path.text().as_ref());

        let run = team.be(Bob).send(&chat, "Work").await;
        command.started().await;
        team.post(&format!("{folder}/terminals"), json!({})).await;
        team.upload(&format!("/projects/{project}/files/index.html"), "<p>Hi").await;
        let preview = team.post(&format!("{folder}/previews"), json!({"path": "index.html"})).await;
        let preview: url::Url = preview["url"].text().parse().unwrap();
        let visit = async |install: &Install| {
            let request = install.visit(Method::GET, preview.path()).header("host", preview.authority());
            Answer::to(request).await.status
        };
        assert_eq!(visit(&team).await, 200);
        let mut streams = Vec::new();
        for path in [format!("/chats/{chat}/events"), format!("{folder}/jobs/{}/events", kept["id"])] {
            streams.push(team.request(Method::GET, &path).send().await.unwrap().error_for_status().unwrap());
        }

        team.be(Ann);
        if from_workspace {
            team.delete(&format!("{MEMBERS}/{}", team.id(Bob))).await;
        } else {
            team.name(&project, json!([team.id(Ann)])).await;
        }
        assert_eq!(team.get(&format!("/runs/{run}")).await["status"], "stopped");
        command.gone().await;
        for stream in streams {
            stream.bytes().await.unwrap();
        }
        assert!(team.get(&format!("{folder}/terminals")).await["items"].list().is_empty());
        assert_eq!(visit(&team).await, 404);
        assert_eq!(team.get(&format!("{folder}/jobs")).await.each("status"), ["running"]);
    }
}
