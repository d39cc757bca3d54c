//! What becomes of the reservation of a call that gives no figures.

use serde_json::json;
use workstead_scripted::{refuse, say};

use super::{CALL, daily};
use crate::harness::{Install, Signal};

/// Nothing is reserved any more, and each lost call counts as about its request.
async fn assert_settled(install: &Install, whole: u64, lost: u64) {
    let total = &install.json(&["usage"]).await["total"];
    assert_eq!((&total["calls"], &total["estimatedCalls"]), (&json!(whole + lost), &json!(lost)));
    let guessed = total["input"].as_u64().unwrap() + total["output"].as_u64().unwrap() - whole * CALL;
    let bytes = lost * install.model.requests()[0].text().len() as u64;
    assert!((bytes / 5..=bytes / 3).contains(&guessed), "{guessed} for {bytes} bytes");
    assert_eq!(install.rows("reservations").await, 0);
}

#[tokio::test]
async fn a_refused_call_costs_nothing_and_one_that_breaks_off_or_is_stopped_its_estimate() {
    let install = Install::with_budget(daily(30_000)).await;
    install.model.play([refuse(401, "Bad key")]);
    install.fails(&install.site_chat().await, "bad-key").await;
    assert_settled(&install, 0, 0).await;

    install.model.play([say("Half an answer").dies(), say("Whole").usage(1_000, 10)]);
    install.ends(&install.site_run().await, "done").await;
    assert_settled(&install, 1, 1).await;

    let (run, _release) = install.in_mid_answer(&install.site_chat().await, "One two").await;
    install.stop(&run).await;
    assert_settled(&install, 1, 2).await;

    install.model.play([say("No figures").usage(0, 0)]);
    install.ends(&install.site_run().await, "done").await;
    assert_settled(&install, 1, 3).await;
}

#[tokio::test]
async fn a_call_that_a_crash_cut_off_is_settled_by_whoever_takes_its_run_up() {
    let mut install = Install::with_budget(daily(30_000)).await;
    install.finish_at_once();
    let (run, _release) = install.in_mid_answer(&install.site_chat().await, "One two").await;
    install.restart(Signal::KILL).await;
    install.ends(&run, "done").await;
    assert_settled(&install, 1, 1).await;
}

#[tokio::test]
async fn a_dead_process_keeps_no_other_waiting() {
    let mut install = Install::with_budget(daily(30_000)).await;
    install.finish_at_once();
    let (_run, _release) = install.in_mid_answer(&install.site_chat().await, "One two").await;
    install.end(Signal::KILL).await;
    assert_eq!(install.json(&["run", "-p", "site", "Go"]).await["status"], "done");
    assert_settled(&install, 1, 1).await;
}
