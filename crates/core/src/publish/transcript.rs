//! A chat as strangers see it: what people wrote and what the agent answered.
//!
//! Tool calls are left out with the prompt and the notes, since their results hold files and memory.

use jiff::Timestamp;
use pulldown_cmark::{CodeBlockKind, Event as Markup, LinkType, Options, Parser, Tag, TagEnd, html};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{LeftOut, screen::Reason};
use crate::{
    event::{Body, Event, standing},
    name,
    turn::Content,
};

const STYLE: &str = include_str!("transcript.css");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Speaker {
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = PublishedMessage)]
pub struct Said {
    pub role: Speaker,
    pub text: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub messages: Vec<Said>,
    pub left_out: Vec<LeftOut>,
    /// The one that answered last.
    pub model: String,
}

impl Transcript {
    /// The conversation as it stands. All its text goes through `mask`.
    pub fn of(log: &[Event], mask: impl Fn(&str) -> String) -> Self {
        let mut transcript = Self::default();
        for event in standing(log).collect::<Vec<_>>().into_iter().rev() {
            let (role, text) = match &event.body {
                Body::Message(message) => {
                    let attached = message.attachments.iter();
                    transcript.left_out.extend(attached.map(|it| LeftOut::new(&it.name, Reason::Attachment)));
                    (Speaker::User, mask(&message.text))
                }
                Body::Reply(reply) => {
                    let texts = reply.parts.iter().filter_map(|part| match &part.content {
                        Content::Text { text } => Some(text.as_str()),
                        _ => None,
                    });
                    transcript.model.clone_from(&reply.model);
                    (Speaker::Assistant, mask(&texts.collect::<Vec<_>>().join("\n\n")))
                }
                _ => continue,
            };
            if !text.trim().is_empty() {
                transcript.messages.push(Said { role, text, at: event.at });
            }
        }
        transcript
    }

    /// A page that runs and loads nothing.
    pub fn page(&self, title: &str) -> String {
        let title = plain(title);
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n<main>\n<h1>{title}</h1>\n"
        );
        for Said { role, text, .. } in &self.messages {
            let (start, body) = match role {
                Speaker::User => {
                    ("<article class=\"user\" aria-label=\"Message\" dir=\"auto\">", plain(text))
                }
                Speaker::Assistant => ("<article aria-label=\"Answer\" dir=\"auto\">", markdown(text)),
            };
            page.extend([start, &body, "</article>\n"]);
        }
        page + "</main>\n</html>\n"
    }
}

/// A title that was cut from a message may end in a part of a key, which no mask would know. It is cut anew.
pub fn title(title: &str, log: &[Event], mask: impl Fn(&str) -> String) -> String {
    let first =
        log.iter().find_map(|event| if let Body::Message(it) = &event.body { Some(&it.text) } else { None });
    let cut = first.and_then(|text| name::title(text).zip(name::title(&mask(text))));
    mask(&cut.map_or(title.into(), |(cut, masked)| title.replace(&cut, &masked)))
}

fn plain(text: &str) -> String {
    written([Markup::Text(text.into())].into_iter())
}

/// HTML in it stays text, a picture becomes a link, and a link leads to the web or nowhere.
fn markdown(text: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut are_kept = Vec::new();
    written(Parser::new_ext(text, options).filter_map(|markup| match markup {
        Markup::Html(text) | Markup::InlineHtml(text) => Some(Markup::Text(text)),
        Markup::Start(Tag::HtmlBlock) => Some(Markup::Start(Tag::CodeBlock(CodeBlockKind::Indented))),
        Markup::End(TagEnd::HtmlBlock) => Some(Markup::End(TagEnd::CodeBlock)),
        Markup::Start(Tag::Link { dest_url, title, id, .. } | Tag::Image { dest_url, title, id, .. }) => {
            let is_safe = ["https://", "http://", "mailto:"].iter().any(|start| dest_url.starts_with(start));
            let is_kept = is_safe && !are_kept.contains(&true);
            are_kept.push(is_kept);
            is_kept.then_some(Markup::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, id }))
        }
        Markup::End(TagEnd::Link | TagEnd::Image) => are_kept.pop()?.then_some(Markup::End(TagEnd::Link)),
        other => Some(other),
    }))
}

fn written<'a>(markup: impl Iterator<Item = Markup<'a>>) -> String {
    let mut text = String::new();
    html::push_html(&mut text, markup);
    text
}
