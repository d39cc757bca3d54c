//! People decide on review steps.

use futures::future::join_all;
use serde_json::{Value, json};

use super::{Studio, path_of, review, step};
use crate::harness::{Json, Method, Signal, assert_has, assert_lacks};

const MEMORY: &str = "/projects/demo/memory";

#[tokio::test]
async fn work_that_is_sent_back_comes_with_the_comment_and_the_first_handover() {
    let mut studio = Studio::new().await;
    studio.lay_out(&[step("Research", "a"), step("Draft", "bc"), review("Check"), step("Send", "a")]).await;
    let task = studio.begin("REQUEST-1").await;
    let waiting = studio.comes_to(&task, "waiting").await;
    assert_eq!(waiting["review"]["sendBackTo"], json!(["Research", "Draft"]));
    studio.restart(Signal::KILL).await;
    assert_has(&studio.notices().await, "Review: REQUEST-1");

    studio.rule(&task, "send-back", " ").await.refused(422, "invalid");
    let to = |step: &str| json!({"decision": "send-back", "comment": "DEEPER", "step": step});
    assert_has(&studio.act(&task, "decision", to("Send")).await.refused(422, "invalid"), "Research, Draft");
    studio.rule(&task, "send-back", "SHORTER").await.ok();
    studio.comes_to(&task, "waiting").await;
    let again = studio.handed_to('c');
    for part in ["REQUEST-1", "OUTPUT-a", "Your earlier answer:\n<information>\nOUTPUT-c", "wrote:\nSHORTER"]
    {
        assert_has(&again, part);
    }
    assert_lacks(&again, "OUTPUT-b");

    studio.act(&task, "decision", to("research")).await.ok();
    studio.comes_to(&task, "waiting").await;
    for part in ["wrote:\nDEEPER", "OUTPUT-a", "OUTPUT-b", "OUTPUT-c"] {
        assert_has(&studio.handed_to('a'), part);
    }

    studio.rule(&task, "advance", "BY-FRIDAY").await.ok();
    let done = studio.comes_to(&task, "done").await;
    assert_eq!((studio.turns().as_str(), path_of(&done).len()), ("abcbcabca", 9));
    for part in ["wrote:\nBY-FRIDAY", "OUTPUT-b", "OUTPUT-c"] {
        assert_has(&studio.handed_to('a'), part);
    }
    assert_eq!(studio.get(MEMORY).await.each("author"), ["person"; 3]);
    assert_lacks(&studio.notices().await, "REQUEST-1");
}

#[tokio::test]
async fn of_decisions_at_once_one_wins_and_none_lands_on_the_next_review() {
    let studio = Studio::new().await;
    studio.lay_out(&[step("Draft", "a"), review("Legal"), review("Boss")]).await;
    let task = studio.begin("Go").await;
    let visit = studio.comes_to(&task, "waiting").await["review"]["visit"].clone();
    let advance = json!({"decision": "advance", "visit": visit});
    let answers = join_all((0..8).map(|_| studio.act(&task, "decision", advance.clone()))).await;
    let mut statuses: Vec<_> = answers.iter().map(|answer| answer.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409, 409, 409]);
    assert_eq!(studio.comes_to(&task, "waiting").await["step"], "Boss");

    studio.rule(&task, "reject", "No mailings in August.").await.ok();
    studio.rule(&task, "advance", "").await.refused(409, "no-review");
    studio.comes_to(&task, "rejected").await;
    let texts = [
        "Rejected in the review \"Boss\": the task \"Go\". No mailings in August.",
        "Approved in the review \"Legal\": the task \"Go\".",
    ];
    assert_eq!(studio.get(MEMORY).await.each("text"), texts);
}

#[tokio::test]
async fn only_reviewers_decide_and_nothing_runs_for_a_member_who_has_left() {
    let mut studio = Studio::new().await;
    let (ann, bob) =
        (studio.person("ann", "Default", "member").await, studio.person("bob", "Default", "member").await);
    let outsider = studio.person("eve", "Default", "admin").await;
    studio.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    for person in [&ann, &bob] {
        studio.put(&format!("/workspaces/team.team/members/{}", person.id), Value::Null).await;
    }
    let project =
        studio.post("/projects?workspace=team.team", json!({"name": "Shared"})).await["id"].text().to_owned();
    studio.post("/agents?workspace=team.team", json!({"name": "a", "goal": "GOAL-a"})).await;
    let steps =
        json!([step("Draft", "a"), {"name": "Check", "review": {"people": [bob.id]}}, step("Send", "a")]);
    studio.put(&format!("/projects/{project}/process"), json!({"type": "workflow", "steps": steps})).await;
    let guest = studio.post("/tokens?workspace=team.team", json!({"project": project})).await;

    let owner = studio.act_as(&ann.token);
    let task = studio.post(&format!("/projects/{project}/tasks"), json!({"text": "Go"})).await["id"]
        .text()
        .to_owned();
    assert_eq!(studio.comes_to(&task, "waiting").await["review"]["mayDecide"], false);
    for token in [&ann.token, &owner, guest["token"].text()] {
        studio.act_as(token);
        studio.rule(&task, "advance", "").await.refused(403, "forbidden");
    }
    studio.act_as(&outsider.token);
    studio.rule(&task, "advance", "").await.refused(404, "not-found");
    studio.attempt(Method::GET, &format!("/tasks/{task}"), Value::Null).await.refused(404, "not-found");

    studio.act_as(&bob.token);
    let people = format!("/projects/{project}/people");
    studio.put(&people, json!({"people": [ann.id, bob.id]})).await;
    studio.act_as(&owner);
    studio.attempt(Method::GET, &format!("/tasks/{task}"), Value::Null).await.refused(404, "not-found");
    for (deed, body) in [("retry", json!({})), ("skip", Value::Null), ("stop", Value::Null)] {
        studio.act(&task, deed, body).await.refused(404, "not-found");
    }
    studio.delete(&format!("/workspaces/team.team/members/{}", ann.id)).await;
    studio.act_as(&bob.token);
    studio.rule(&task, "advance", "").await.ok();
    assert_eq!(studio.comes_to(&task, "waiting").await["error"]["code"], "no-rights");
    assert_eq!(studio.turns(), "a");
    studio.act(&task, "retry", json!({})).await.ok();
    assert_eq!(studio.comes_to(&task, "done").await["actsFor"], "bob@example.com");
}
