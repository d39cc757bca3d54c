use std::fs;

use serde_json::{Value, json};
use workstead_scripted::{call, say};

use super::{Shop, lines};
use crate::harness::{Install, Json, Method, Signal, assert_has, assert_lacks, bash, until};

#[tokio::test]
async fn conflicts_are_shown_first_and_settled_file_by_file() {
    let shop = Shop::new().await;
    let proposal =
        shop.work("sed -i 2s/.*/theirs/ list.txt; for name in a b c; do echo theirs > $name; done").await;
    shop.write("list.txt", &lines(&[2]));
    shop.write("a", "ours\n");
    shop.write("b", "ours\n");

    let conflicts = shop.part(&proposal, "conflicts").await;
    assert_eq!(conflicts.each("kind"), ["both-added", "both-added", "both-changed"]);
    assert_has(conflicts["items"][2]["meanwhile"]["diff"].text(), "-2\n+changed\n");
    let refusal = shop.act(&proposal, "accept", json!({"keep": {"a": "folder"}})).await;
    assert_has(&refusal.refused(409, "conflicts"), "b, list.txt");
    let typed = shop.install.cli(&["proposal", "accept", proposal["id"].text()]).await;
    assert_has(&typed.exited(1).err, "--keep FILE=");
    assert_eq!(shop.read("c"), None);

    shop.act(&proposal, "accept", json!({"keep": {"a": "folder", "b": "proposal", "list.txt": "both"}}))
        .await
        .ok();
    assert_eq!(["a", "b", "c"].map(|name| shop.read(name).unwrap()), ["ours\n", "theirs\n", "theirs\n"]);
    assert_has(
        &shop.read("list.txt").unwrap(),
        "<<<<<<< folder\nchanged\n=======\ntheirs\n>>>>>>> proposal\n3\n",
    );

    shop.write("c", "mine now\n");
    assert_has(&shop.act(&proposal, "undo", json!({})).await.refused(409, "clash"), ": c.");
    shop.act(&proposal, "undo", json!({"skipClashes": true})).await.ok();
    assert_eq!(["b", "c"].map(|name| shop.read(name).unwrap()), ["ours\n", "mine now\n"]);
}

#[tokio::test]
async fn a_part_is_accepted_and_the_agent_hears_of_it() {
    let shop = Shop::new().await;
    let proposal =
        shop.work("sed -i '2s/.*/changed/;19s/.*/changed/' list.txt; mkdir new; echo a > new/a").await;
    for bad in [
        json!({"only": []}),
        json!({"only": ["../other"]}),
        json!({"hunks": {"list.txt": ["2"]}}),
        json!({"hunks": {"list.txt": ["@@ -90,2 +90,2 @@"]}}),
        json!({"hunks": {"new/a": ["@@ -0,0 +1 @@"]}}),
    ] {
        shop.act(&proposal, "accept", bad).await.refused(422, "invalid");
    }
    shop.act(&proposal, "accept", json!({"only": ["list.txt"], "hunks": {"list.txt": ["@@ -1,5 +1,5 @@"]}}))
        .await
        .ok();
    assert_eq!(shop.read("list.txt").unwrap(), lines(&[2]));
    assert!(!shop.folder.join("new").exists());
    shop.work("true").await;
    assert_has(&json!(shop.install.sent().messages()).to_string(), "accepted only part of your changes");
}

#[tokio::test]
async fn sent_back_the_agent_goes_on_in_the_same_copy() {
    let shop = Shop::new().await;
    shop.set(json!({"checks": ["grep -x right a.txt || { echo 'it is not right'; false; }"]})).await;
    let proposal = shop.work("echo wrong > a.txt").await;
    shop.act(&proposal, "send-back", json!({"comment": " "})).await.refused(422, "invalid");

    let (answer, release) = say("Put right.").held();
    shop.install.model.play([bash("sed -i s/wrong/right/ a.txt"), answer]);
    assert_eq!(
        shop.act(&proposal, "send-back", json!({"comment": "Fix it"})).await.ok()["status"],
        "working"
    );
    assert!(!shop.is_in_inbox(&proposal).await);
    shop.act(&proposal, "accept", json!({})).await.refused(409, "busy");
    drop(release);

    let renewed = shop.proposal().await;
    assert_eq!((&renewed["revision"], renewed["checks"][0]["status"].text()), (&json!(2), "passed"));
    assert_eq!(renewed["remarks"][0]["text"], "Fix it");
    assert_has(&shop.install.dialogue().join("\n"), "user: Fix it\n\nThis check did not pass");
    assert_has(&shop.install.dialogue().join("\n"), "\n    it is not right");
    assert!(shop.is_in_inbox(&proposal).await);
}

#[tokio::test]
async fn rejecting_retires_what_its_agent_remembered() {
    let shop = Shop::new().await;
    shop.install.post("/projects/shop/memory", json!({"text": "Prices are in euros."})).await;
    shop.install.model.play([call("remember", json!({"text": "The list is sorted by weight."}))]);
    let proposal = shop.work("echo a > a.txt").await;
    assert_has(&shop.install.get("/projects/shop/memory").await.to_string(), "by weight");
    let copy = shop.copy().await;

    assert_eq!(shop.act(&proposal, "reject", json!({})).await.ok()["status"], "rejected");
    assert_eq!(shop.install.get("/projects/shop/memory").await.each("text"), ["Prices are in euros."]);
    assert_eq!(shop.read("a.txt"), None);
    let jobs =
        shop.install.attempt(Method::GET, &format!("/folders/{}/jobs", copy.text()), Value::Null).await;
    jobs.refused(404, "not-found");
    shop.act(&proposal, "undo", json!({})).await.refused(409, "not-accepted");
}

#[tokio::test]
async fn of_decisions_at_once_one_wins() {
    let shop = Shop::new().await;
    for round in 0..4 {
        let proposal = shop.work(&format!("echo a > {round}")).await;
        let (answer, release) = say("Again.").held();
        shop.install.model.play([answer]);
        let mut tries = [
            ("accept", json!({})),
            ("reject", json!({})),
            ("send-back", json!({"comment": "No"})),
            ("accept", json!({})),
        ];
        tries.rotate_left(round);
        let tries =
            tries.map(async |(action, body)| (action, shop.act(&proposal, action, body).await.status));
        let answers = futures::future::join_all(tries).await;
        let won: Vec<_> = answers.iter().filter(|(_, status)| *status != 409).collect();
        assert!(matches!(won[..], [(_, 200)]), "{answers:?}");
        assert_eq!(shop.read(&round.to_string()).is_some(), won[0].0 == "accept");

        drop(release);
        if won[0].0 == "send-back" {
            shop.act(&shop.proposal().await, "reject", json!({})).await.ok();
        } else {
            shop.install.ask(&shop.chat, "Use up the answer").await;
        }
    }
}

#[tokio::test]
async fn commits_come_back_as_a_branch_and_hooks_do_not() {
    let shop = Shop::new().await;
    let who = "-c user.name=Ada -c user.email=ada@example.com";
    for command in ["init -q -b main", "add .", &format!("{who} commit -qm Start")] {
        shop.git(command).await;
    }
    let work =
        format!("echo a > a.txt; git add .; git {who} commit -qm 'Add a'; git config core.sshCommand false");
    let proposal = shop.work(&work).await;
    assert_eq!(proposal["commits"][0]["subject"], "Add a");
    assert_eq!(proposal["heldBack"].list().len(), 1);

    let accepted = shop.act(&proposal, "accept", json!({})).await.ok();
    let branch = accepted["branches"][0].text();
    assert_has(branch, "proposal/tidy-the-list-");
    assert_eq!(shop.git(&format!("log --format=%s {branch}")).await, "Add a\nStart\n");
    assert_eq!(shop.git("log --format=%s main").await, "Start\n");
    assert_lacks(&shop.read(".git/config").unwrap(), "sshCommand");
}

#[tokio::test]
async fn commits_that_cannot_come_back_do_not_hold_up_the_files_for_good() {
    let shop = Shop::new().await;
    let proposal = shop.work("git init -q; echo a > a.txt; git add .; git -c user.name=A -c user.email=a@example.com commit -qm A").await;
    assert_has(
        &shop.act(&proposal, "accept", json!({})).await.refused(409, "unfinished"),
        "without its commits",
    );
    assert_eq!(shop.read("a.txt"), None);
    assert_eq!(shop.act(&proposal, "accept", json!({})).await.ok()["branches"], json!([]));
    assert_eq!(shop.read("a.txt").unwrap(), "a\n");
}

#[tokio::test]
async fn a_finished_tasks_chat_goes_on_with_proposals() {
    let mut shop = Shop::new().await;
    shop.install.post("/agents", json!({"name": "Writer"})).await;
    let steps = json!([{"name": "Write", "placements": [{"agent": "writer"}]}]);
    shop.install.put("/projects/shop/process", json!({"type": "workflow", "steps": steps})).await;
    shop.install.model.play([bash("echo a > a.txt"), say("Done.")]);
    let task = shop.install.post("/projects/shop/tasks", json!({"text": "Write"})).await;
    assert_eq!(shop.install.get(&format!("/tasks/{}?wait=80", task["id"].text())).await["status"], "done");
    let proposal = loop {
        let newest = shop.install.get("/projects/shop/proposals").await["items"].list().first().cloned();
        if let Some(proposal) = newest.filter(|it| it["status"] == "open" && it["atReview"] == false) {
            break proposal;
        }
    };
    shop.chat = proposal["chatId"].text().into();

    shop.install.model.play([bash("echo b >> a.txt"), say("Added.")]);
    shop.act(&proposal, "send-back", json!({"comment": "Add b"})).await.ok();
    assert_eq!(shop.proposal().await["revision"], 2);
    shop.act(&proposal, "accept", json!({"revision": 2})).await.ok();
    assert_eq!(shop.read("a.txt").unwrap(), "a\nb\n");
    assert_eq!(shop.work("echo c > c.txt").await["status"], "open");
    assert_eq!(shop.read("c.txt"), None);
}

#[tokio::test]
async fn an_acceptance_that_a_crash_cuts_off_is_finished() {
    const FILES: usize = 400;
    let mut shop = Shop::new().await;
    let proposal =
        shop.work(&format!("mkdir many; for n in $(seq {FILES}); do echo $n > many/$n; done")).await;
    let path = format!("/proposals/{}/accept", proposal["id"].text());
    let accepting = tokio::spawn(shop.install.request(Method::POST, &path).json(&json!({})).send());
    let many = shop.folder.join("many");
    until("the first file", || many.join("1").exists()).await;
    shop.install.end(Signal::KILL).await;
    drop(accepting);

    // While it cannot go on, a person is told. A kill that came after the last file leaves nothing to hold up.
    if fs::read_dir(&many).unwrap().count() < FILES {
        let away = shop.folder.with_extension("away");
        fs::rename(&shop.folder, &away).unwrap();
        shop.install.start().await;
        Install::until("the notice", async || shop.is_in_inbox(&proposal).await).await;
        assert_eq!(shop.install.get("/inbox").await["notices"][0]["title"], "Held up: Tidy the list");
        fs::rename(&away, &shop.folder).unwrap();
    } else {
        shop.install.start().await;
    }
    assert_eq!(shop.proposal().await["status"], "accepted");
    assert!(!shop.is_in_inbox(&proposal).await);
    assert_eq!(fs::read_dir(&many).unwrap().count(), FILES);
    shop.act(&proposal, "undo", json!({})).await.ok();
    assert!(!many.exists());
}
