//! What a chat's next model call will hold.

use anyhow::{Result, ensure};
use workstead_app::{
    Page,
    context::{ChatContext, ShownPiece},
};
use workstead_core::id::ChatId;

use super::tools;
use crate::{
    client::Client,
    layout::{count, marks, table, word},
    terminal::{self, NOTICE, Terminal},
};

/// Also says if a reload is due.
pub async fn read(client: &Client, chat: ChatId) -> Result<ChatContext> {
    let context: ChatContext = client.get(&format!("/chats/{chat}/context")).await?;
    if context.reload_due {
        let due = "The instructions, agent or mode have changed, and this chat still has the old ones.";
        terminal::remark(NOTICE, &format!("{due} To pick them up: workstead chat reload {chat}\n"));
    }
    Ok(context)
}

pub async fn show(client: &Client, chat: ChatId, piece: Option<String>, terminal: Terminal) -> Result<()> {
    let context = read(client, chat).await?;
    let Some(topic) = piece else { return terminal.result(&context, overview) };
    let pieces: Page<_> =
        context.pieces.into_iter().filter(|shown| word(shown.piece.topic) == topic).collect();
    ensure!(
        !pieces.items.is_empty(),
        "The chat has no piece \"{topic}\". `workstead chat context {chat}` lists them."
    );
    terminal.result(&pieces, |pieces| {
        pieces.items.iter().map(|shown| shown.piece.text.as_str()).collect::<Vec<_>>().join("\n\n")
    })
}

fn overview(ChatContext { model, window, tokens, pieces, conversation, tools, .. }: &ChatContext) -> String {
    let model = model.as_deref().unwrap_or("No model");
    let window = window.map(|window| format!(" of {window}")).unwrap_or_default();
    let figure = |tokens: u64| format!("{tokens:>6}");

    let heading = ["PIECE", "TOKENS", "SENT IN", "SOURCE", ""].map(Into::into);
    let pieces = pieces.iter().map(|ShownPiece { piece, tokens, via, .. }| {
        let cut = piece.cut.clone().unwrap_or_default();
        [word(piece.topic), figure(*tokens), word(via), piece.source.clone(), cut]
    });
    let history = [
        "(conversation)".into(),
        figure(conversation.tokens),
        String::new(),
        count(conversation.turns as u64, "turn"),
        marks(&[(conversation.summarized, "Its earlier part is summarized.")]),
    ];
    let tools = tools.iter().map(|tool| tools::row(&tool.state, figure(tool.tokens)));
    format!(
        "{model} · about {tokens}{window} tokens\n\n{}\n\n{}",
        table([heading].into_iter().chain(pieces).chain([history])),
        table([tools::heading("TOKENS")].into_iter().chain(tools)),
    )
}
