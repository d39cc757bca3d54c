//! What leaves by email and webhook. Much of its text is a model's, so none of it may act as markup.

use serde_json::{Value, json};

use super::{excerpt, line};

// At four bytes to a character, a message stays within ntfy's 4,096 bytes.
const MAX_TITLE_CHARS: usize = 150;
const MAX_TEXT_CHARS: usize = 500;
const MAX_LISTED: usize = 8;
const MAX_LISTED_CHARS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    title: String,
    text: String,
    link: String,
}

impl Message {
    pub fn new(title: &str, text: &str, link: String) -> Self {
        Self { title: line(title, MAX_TITLE_CHARS), text: excerpt(text, MAX_TEXT_CHARS), link }
    }

    /// One message for all of them, which links to the Inbox if there are several.
    pub fn gather(mut all: Vec<Self>, inbox: String) -> Option<Self> {
        if all.len() < 2 {
            return all.pop();
        }
        let listed =
            all.iter().take(MAX_LISTED).map(|one| format!("• {}", line(&one.title, MAX_LISTED_CHARS)));
        let rest = (all.len() > MAX_LISTED).then(|| format!("and {} more", all.len() - MAX_LISTED));
        let text = listed.chain(rest).collect::<Vec<_>>().join("\n");
        Some(Self { title: format!("{} new in your Inbox", all.len()), text, link: inbox })
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The text is quoted, so that the one line that is not, the link, is known to be Workstead's.
    pub fn email(&self) -> String {
        let quoted = self.text.lines().flat_map(|line| ["> ", line, "\n"]).collect::<String>();
        format!("{quoted}\nOpen it in Workstead: {}\n", self.link).trim_start().into()
    }

    pub fn slack(&self) -> Value {
        let link = format!("<{}|Open it in Workstead>", self.link.replace('&', "&amp;"));
        let parts = [inert(&self.title), inert(&self.text), link];
        let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        json!({"text": text, "unfurl_links": false, "unfurl_media": false})
    }

    /// For the server's root. Unlike a header, JSON takes any title.
    pub fn ntfy(&self, topic: &str) -> Value {
        // In place of an empty message ntfy would show "triggered".
        let message = if self.text.is_empty() { "Open it in Workstead." } else { &self.text };
        json!({"topic": topic, "title": self.title, "message": message, "click": self.link})
    }
}

/// Slack's mentions and links need `<`. Services that take the same webhooks also act on a bare `@channel`, on
/// Markdown's links and on any address, which they fetch for a preview. A space of no width breaks those.
fn inert(text: &str) -> String {
    let changes = [
        ("&", "&amp;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("@", "@\u{200b}"),
        ("]", "]\u{200b}"),
        ("://", ":\u{200b}//"),
        ("www.", "www\u{200b}."),
    ];
    changes.into_iter().fold(text.into(), |text: String, (from, to)| text.replace(from, to))
}
