use workstead_scripted::{refuse, say};

use super::{Studio, review, step};
use crate::harness::{Json, Signal, assert_has};

#[tokio::test]
async fn a_task_goes_all_the_way_with_no_server() {
    let mut studio = Studio::new().await;
    studio.lay_out(&[step("Draft", "a"), review("Check"), step("Send", "b")]).await;
    studio.end(Signal::TERM).await;

    let started = studio.json(&["task", "start", "REQUEST-1", "-p", "demo"]).await;
    let id = started["id"].text();
    assert_eq!(started["waitsFor"], "review");
    assert_has(
        &studio.cli(&["task", "list", "-p", "demo"]).await.exited(0).out,
        "waits for a review  Check  REQUEST-1",
    );

    let again = studio.cli(&["task", "decide", id, "send-back", "-m", "SHORTER"]).await.exited(0);
    assert_has(&again.out, "OUTPUT-a");
    assert_has(&again.out, &format!("workstead task decide {id} --visit 3"));
    assert_has(&studio.cli(&["inbox"]).await.exited(0).out, &format!("task decide {id} --visit 3"));
    studio.cli(&["task", "decide", id, "--visit", "1", "advance"]).await.exited(1);
    studio.model.play([refuse(401, "No such key")]);
    assert_has(&studio.cli(&["task", "decide", id, "advance"]).await.exited(1).out, "task retry|skip|stop");

    // The command is killed in mid-answer, and the next one that waits goes on.
    let (slow, _held) = say("Slow work").held();
    studio.model.play([slow]);
    let retrying = studio.spawn(&["task", "retry", id]);
    studio.model.wait_for(4).await;
    retrying.end(Signal::KILL).await;
    assert_has(&studio.cli(&["task", "wait", id]).await.exited(0).out, "OUTPUT-b");

    let shown = studio.cli(&["task", "show", id]).await.exited(0).out;
    for part in
        ["REQUEST-1", "(send-back to Draft)\nSHORTER", "== Send: b (done, 2 attempts", "done, on the step"]
    {
        assert_has(&shown, part);
    }
    assert_has(&studio.cli(&["task", "decide", id, "reject"]).await.exited(1).err, "waits for no decision");
}
