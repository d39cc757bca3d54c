use serde_json::{Value, json};
use workstead_scripted::{call, refuse, say};

use super::{RARELY, Timed};
use crate::harness::{Install, Json, Method, Signal, assert_has, assert_lacks, bash, write};

#[tokio::test]
async fn a_routine_runs_with_its_own_tools_and_its_answer_reaches_its_person() {
    let install = Install::serving().await;
    let home = install.home_id().await;
    install.post(&format!("/agents/{home}/setup"), Value::Null).await;
    let timed = install.routine(&home, json!({"cron": RARELY, "timeZone": "Asia/Tokyo"})).await;
    install.patch(&timed.path(), json!({"tools": {"off": ["bash"], "on": ["codemode"]}})).await;
    install.model.play([say("Three orders came in."), say("Nothing new.\n\n**NOTHING_TO_REPORT**")]);
    install.ring().await;
    let chat = install.history(&timed, &["done"]).await[0]["chatId"].clone();

    let sent = install.sent();
    assert!(sent.tools().contains(&"codemode".into()) && !sent.tools().contains(&"bash".into()));
    assert_has(&sent.said_by("user").concat(), "Sum up the day.");
    assert_has(&sent.said_by("user").concat(), "(Asia/Tokyo) with nobody watching");
    assert_lacks(&sent.system(), "BOOTSTRAP.md\"");

    // One that finds nothing tells nobody, and is in no list.
    install.run_now(&timed).await;
    install.history(&timed, &["quiet", "done"]).await;
    let told = install.told().await;
    assert_eq!(told.len(), 1);
    assert_eq!((told[0]["title"].text(), told[0]["text"].text()), ("Digest", "Three orders came in."));
    assert_eq!(install.get("/chats").await.each("id"), [chat.text()]);

    assert_eq!(install.patch(&timed.path(), json!({"isOn": false})).await["nextAt"], Value::Null);
}

#[tokio::test]
async fn a_failure_or_an_overrun_reaches_its_person() {
    let mut install = Install::serving().await;
    let timed = install.routine(&install.home_id().await, json!(RARELY)).await;
    install.model.play([refuse(401, "Wrong key")]);
    install.run_now(&timed).await;
    install.history(&timed, &["failed"]).await;
    assert_eq!(install.told().await[0]["subject"]["type"], "failed-run");

    let [(slow, _first), (again, _second), (endless, _third)] = [(); 3].map(|()| say("On and on").held());
    install.model.play([slow, again]);
    let firing = install.run_now(&timed).await;
    install.follow(firing["chatId"].text()).await.until("draft").await;
    install.end(Signal::KILL).await;
    let watch = json!({"seen_at": "2020-01-01T00:00:00Z", "worked": 3590});
    install.sql(&format!("UPDATE firings SET watch = '{watch}' WHERE watch IS NOT NULL")).await;
    install.start().await;
    assert_has(install.history(&timed, &["failed", "failed"]).await[0]["detail"].text(), "after 60 minutes");
    assert_has(install.told().await[0]["text"].text(), "after 60 minutes");

    install.model.play([endless]);
    let firing = install.run_now(&timed).await;
    install.delete(&timed.path()).await;
    install.ends(firing["runId"].text(), "stopped").await;
}

#[tokio::test]
async fn in_a_project_it_works_on_a_private_copy() {
    let install = Install::serving().await;
    let project = install.project("Shop").await;
    let timed = install.routine("shop", json!(RARELY)).await;
    install.model.play([write("report.md", "Three orders"), say("Written.")]);
    install.run_now(&timed).await;
    install.history(&timed, &["done"]).await;
    install.comes_to("/projects/shop/proposals", |page| page["items"].list().len() == 1).await;
    assert!(!project.folder.join("report.md").exists());
}

#[tokio::test]
async fn old_quiet_chats_go_unless_they_changed_files() {
    let install = Install::serving().await;
    let timed = install.routine(&install.home_id().await, json!(RARELY)).await;
    install.model.play([write("seen.md", "Up to order 7")]);
    install.model.respond(|_| say("NOTHING_TO_REPORT"));
    let mut history = Vec::new();
    for count in 1..=23 {
        install.run_now(&timed).await;
        history = install.history(&timed, &vec!["quiet"; count]).await;
    }
    let have_chats: Vec<_> = history[19..].iter().map(|firing| firing["chatId"].is_string()).collect();
    assert_eq!((have_chats, install.rows("chats").await), (vec![true, false, false, true], 21));
}

#[tokio::test]
async fn a_fault_of_the_server_does_not_use_a_firing_up() {
    let install = Install::serving().await;
    let timed = install.routine(&install.home_id().await, json!(RARELY)).await;
    install.model.play([say("In the end.")]);
    install.sql("ALTER TABLE chats RENAME COLUMN origin TO broken").await;
    assert_eq!(install.attempt(Method::POST, &timed.firings(), Value::Null).await.status, 500);
    install.ring().await;
    install.sql("ALTER TABLE chats RENAME COLUMN broken TO origin").await;
    install.history(&timed, &["done"]).await;
}

#[tokio::test]
async fn one_that_asks_waits_and_says_so() {
    let install = Install::serving().await;
    let home = install.home_id().await;
    install.patch(&format!("/agents/{home}"), json!({"rights": {"delegation": "ask"}})).await;
    let timed = install.routine(&home, json!(RARELY)).await;
    install.model.play([bash("true"), say("Ran.")]);
    let approval = install.awaited(install.run_now(&timed).await["runId"].text()).await;
    install.attempt(Method::POST, &timed.firings(), Value::Null).await.refused(409, "busy");
    install.history(&timed, &["waiting"]).await;
    install.decide(&approval, "once").await;
    install.history(&timed, &["done"]).await;
}

#[tokio::test]
async fn nothing_fires_for_an_archived_or_deleted_project() {
    let mut install = Install::serving().await;
    install.project("Shop").await;
    let timed = install.routine("shop", json!(RARELY)).await;
    install.patch("/projects/shop", json!({"archived": true})).await;
    assert_eq!(install.get(&timed.path()).await["held"], "Its project is archived.");
    install.attempt(Method::POST, &timed.firings(), Value::Null).await.refused(409, "held");
    install.ring().await;
    install.history(&timed, &["skipped"]).await;

    install.delete("/projects/shop").await;
    install.attempt(Method::GET, &timed.path(), Value::Null).await.refused(404, "not-found");
    install.ring().await;
    while install.rows("firings").await < 2 {}
    install.post(&format!("/trash/{}/restore", timed.0["folder"].text()), Value::Null).await;
    let history = install.history(&timed, &["skipped", "skipped"]).await;
    assert_eq!(history[0]["detail"], "Its project or agent was deleted.");
    assert!(install.model.requests().is_empty());

    install.delete("/projects/shop").await;
    install.age_trash(100).await;
    install.restart(Signal::TERM).await;
    while install.rows("firings").await > 0 {}
    assert_eq!(install.rows("schedules WHERE in_project = 1").await, 0);
}

#[tokio::test]
async fn it_runs_as_whoever_saved_it_last_and_only_while_they_may() {
    let mut install = Install::serving().await;
    let ada = install.person("ada", "Default", "member").await;
    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    let seat = format!("/workspaces/{}/members/{}", team["id"].text(), ada.id);
    install.put(&seat, Value::Null).await;
    let project = install.post("/projects?workspace=Team", json!({"name": "Shop"})).await;
    let owner = install.act_as(&ada.token);
    let timed = install.routine(project["id"].text(), json!(RARELY)).await;
    assert_has(timed.0["runsAs"].text(), "ada");

    install.act_as(&owner);
    install.delete(&seat).await;
    install.ring().await;
    assert_has(install.history(&timed, &["skipped"]).await[0]["detail"].text(), "can no longer work here");
    assert_eq!(install.told().await[0]["title"], "Could not start: Digest");
    install.act_as(&ada.token);
    install.attempt(Method::PATCH, &timed.path(), json!({})).await.refused(404, "not-found");

    install.act_as(&owner);
    assert_eq!(install.patch(&timed.path(), json!({})).await["held"], Value::Null);
    install.model.play([say("Taken over.")]);
    install.ring().await;
    install.history(&timed, &["done", "skipped"]).await;
}

#[tokio::test]
async fn a_shared_project_takes_its_routines_along_without_their_connectors_or_history() {
    let install = Install::serving().await;
    install.project("Shop").await;
    install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    let timed = install.routine("shop", json!(RARELY)).await;
    install.patch(&timed.path(), json!({"tools": {"on": ["codemode", "mcp__mail"]}})).await;
    install.model.play([say("Something personal.")]);
    install.run_now(&timed).await;
    let chat = install.history(&timed, &["done"]).await[0]["chatId"].clone();
    // Until its copy is found to be unchanged, the project cannot move.
    install.attempt(Method::GET, &format!("/chats/{}/proposal?wait=300", chat.text()), Value::Null).await;
    install.post("/projects/shop/move", json!({"workspace": "Team"})).await;
    let moved = install.get("/folders/shop/routines?workspace=Team").await["items"][0].clone();
    assert_eq!((&moved["target"]["tools"]["on"], &moved["held"]), (&json!(["codemode"]), &Value::Null));
    assert_eq!(moved["last"], Value::Null);
}

#[tokio::test]
async fn a_proposed_routine_waits_for_a_person_and_has_no_tool_that_its_chat_lacked() {
    let install = Install::serving().await;
    let (home, chat) = (install.home_id().await, install.chat().await);
    install.put(&format!("/chats/{chat}/tools"), json!({"off": ["bash"], "on": ["codemode"]})).await;
    let propose = |name: &str, cron: &str| {
        call(
            "propose_routine",
            json!({"name": name, "prompt": "Sum up.", "cron": cron, "at": "", "time_zone": "UTC"}),
        )
    };
    install.model.play([
        propose("Bad", "0 0 9 * * *"),
        propose("Good", RARELY),
        propose("Other", "@daily"),
        say("Done"),
    ]);
    install.ask(&chat, "Every leap day, sum up").await;
    assert_has(&install.sent().results()[0], "six or seven fields");
    assert_has(&install.sent().results()[2], "Every day at 00:00 (UTC). It does nothing until");

    let listed = install.get(&format!("/folders/{home}/routines")).await;
    let [good, other] = [0, 1].map(|at| Timed(listed["items"][at].clone()));
    assert_eq!((&good.0["nextAt"], &good.0["target"]["proposedIn"]), (&Value::Null, &json!(chat)));
    install.attempt(Method::POST, &good.firings(), Value::Null).await.refused(409, "not-accepted");
    assert_eq!(install.told().await.len(), 2);

    install.delete(&other.path()).await;
    assert_eq!(install.patch(&good.path(), json!({"isOn": true})).await["target"]["proposedIn"], Value::Null);
    assert!(install.told().await.is_empty());
    install.model.play([say("Summed up.")]);
    install.ring().await;
    install.history(&good, &["done"]).await;
    let tools = install.sent().tools();
    assert!(
        tools.contains(&"write".into())
            && !tools.contains(&"bash".into())
            && !tools.contains(&"codemode".into())
    );
}

#[tokio::test]
async fn the_command_line_manages_and_runs_routines_with_no_server() {
    let mut install = Install::new().await;
    install.set("TZ", "Europe/Berlin");
    let routine = async |words: &[&str]| install.cli(&[&["routine", "-p", "home"], words].concat()).await;
    let added =
        routine(&["add", "Morning news", "Sum up.", "--cron", "0 9 * * MON-FRI", "--tools-off", "bash"])
            .await;
    assert_has(&added.exited(0).out, "Every weekday at 09:00 (Europe/Berlin)");
    routine(&["add", "No time", "Sum up."]).await.exited(2);
    routine(&["preview", "--every", "90s"]).await.exited(2);
    assert_has(&routine(&["preview", "--every", "2h"]).await.exited(0).out, "Every 2 hours");
    assert_has(&routine(&["show", "evening"]).await.exited(1).err, "no routine \"evening\" in Home");

    let edited = routine(&["edit", "morning-news", "--missed", "skip", "--json"]).await.exited(0).json();
    assert_eq!(
        edited["timing"],
        json!({"cron": "0 9 * * mon-fri", "timeZone": "Europe/Berlin", "skipMissed": true})
    );
    assert_eq!(edited["target"]["tools"]["off"], json!(["bash"]));

    install.model.play([say("No news is good news.")]);
    assert_has(&routine(&["run", "Morning news"]).await.exited(0).out, "No news is good news.");
    assert_has(
        &routine(&["history", "Morning news"]).await.exited(0).out,
        "done  by hand  No news is good news.",
    );
    routine(&["pause", "Morning news"]).await.exited(0);
    assert_has(&routine(&["list"]).await.exited(0).out, "paused");
    routine(&["delete", "Morning news"]).await.exited(0);
    assert_has(&routine(&["list"]).await.exited(0).out, "No routines here.");
    install.cli(&["trash", "restore", edited["id"].text()]).await.exited(0);
    let restored = routine(&["show", "Morning news", "--json"]).await.exited(0).json();
    assert_eq!((&restored["target"], &restored["timing"]), (&edited["target"], &edited["timing"]));
}
