//! A chat as a document for people.

use std::collections::HashMap;

use crate::{
    event::{Body, Event, standing},
    run::RunStatus,
    turn::{Call, Content},
};

/// The conversation as it stands, with its tool calls and without the system prompt, notes or reasoning.
pub fn markdown(title: &str, log: &[Event]) -> String {
    let mut events: Vec<_> = standing(log).collect();
    events.reverse();
    let (mut blocks, mut speaker) = (vec![format!("# {title}")], "");
    let mut calls: HashMap<&str, &Call> = HashMap::new();
    for event in events {
        let (by, said) = match &event.body {
            Body::Message(message) => {
                let attached =
                    message.attachments.iter().map(|attachment| format!("Attached: {}", attachment.name));
                ("You", [message.text.clone()].into_iter().chain(attached).collect())
            }
            Body::Reply(reply) => {
                calls = reply.calls().map(|call| (call.id.as_str(), call)).collect();
                let texts = reply.parts.iter().filter_map(|part| match &part.content {
                    Content::Text { text } => Some(text.clone()),
                    _ => None,
                });
                ("Agent", texts.collect())
            }
            Body::Result(result) => {
                let call = calls
                    .get(result.call_id.as_str())
                    .map(|call| format!("{} {}", call.name, call.arguments));
                let outcome = result
                    .diff
                    .as_ref()
                    .map_or_else(|| fenced("text", &result.text), |diff| fenced("diff", diff));
                ("Agent", call.map(|call| fenced("text", &call)).into_iter().chain([outcome]).collect())
            }
            Body::Ended(outcome) if outcome.status != RunStatus::Done => (
                "Agent",
                vec![
                    outcome
                        .error
                        .as_ref()
                        .map_or_else(|| "*Stopped.*".into(), |error| format!("*Failed:* {}", error.detail)),
                ],
            ),
            _ => continue,
        };
        if std::mem::replace(&mut speaker, by) != by {
            blocks.push(format!("## {by}"));
        }
        blocks.extend(said.into_iter().filter(|block: &String| !block.trim().is_empty()));
    }
    blocks.join("\n\n") + "\n"
}

/// With a fence that nothing in the text can close.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
