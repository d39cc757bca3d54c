//! Slack-compatible and ntfy webhooks.

use serde::{Deserialize, Serialize};
use url::Url;
use workstead_core::notice::{channel::ChannelKind, message::Message};
use workstead_sandbox::Boundaries;

use crate::{Error, Result, web};

const MAX_ADDRESS_BYTES: usize = 2_000;
const MAX_TOPIC_BYTES: usize = 64;
/// So many of an address's last characters tell it from another, if four times as many are secret.
const SHOWN_CHARS: usize = 4;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Webhook {
    /// For ntfy, its server's root.
    url: Url,
    /// Only ntfy has one.
    topic: Option<String>,
    token: String,
}

impl Webhook {
    pub fn parse(kind: ChannelKind, typed: &str, token: &str, owns_install: bool) -> Result<Self> {
        let is_ntfy = kind == ChannelKind::Ntfy;
        let example =
            if is_ntfy { "https://ntfy.sh/your-topic" } else { "https://hooks.slack.com/services/…" };
        let wrong = || Error::invalid("invalid", format!("Give the whole address alone, such as {example}"));
        let typed = typed.trim_start_matches('<').trim_end_matches('>');
        let whole = if typed.contains("://") { typed.into() } else { format!("https://{typed}") };
        let mut url = Url::parse(&whole).map_err(|_| wrong())?;
        url.set_fragment(None);
        let is_one = !typed.contains(char::is_whitespace) && typed.len() <= MAX_ADDRESS_BYTES;
        if !is_one
            || !["http", "https"].contains(&url.scheme())
            || (url.path() == "/" && url.query().is_none())
        {
            return Err(wrong());
        } else if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid(
                "invalid",
                "The address may hold no user name or password. ntfy takes a token.",
            ));
        } else if url.scheme() == "http" && !owns_install {
            return Err(Error::invalid(
                "invalid",
                "The address is a secret, so it must start with https://.",
            ));
        } else if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid(
                "invalid",
                "Give the token alone, with no spaces. It starts with tk_.",
            ));
        }
        let topic = is_ntfy.then(|| take_topic(&mut url)).transpose()?;
        Ok(Self { url, topic, token: token.into() })
    }

    pub fn label(&self) -> String {
        // A path is percent-encoded, so it can be cut anywhere.
        let secret = self.topic.as_deref().unwrap_or(self.url.path()).trim_end_matches('/');
        let end = if secret.len() >= 4 * SHOWN_CHARS { &secret[secret.len() - SHOWN_CHARS..] } else { "" };
        format!("{}/…{end}", self.url.authority())
    }

    pub async fn post(
        &self,
        boundaries: &Boundaries,
        may_be_private: bool,
        message: &Message,
    ) -> Result<(), String> {
        let body = self.topic.as_ref().map_or_else(|| message.slack(), |topic| message.ntfy(topic));
        let gate = web::Chosen { gate: None, may_be_private };
        let sending = web::send(boundaries, &gate, &self.url, |client, url| {
            let request = client.post(url).json(&body);
            if self.token.is_empty() { request } else { request.bearer_auth(&self.token) }
        });
        let status = sending.await.map_err(|failure| failure.for_tenant().to_string())?.status();
        // The answer's body is left out, as it may repeat the address.
        let advice = match status.as_u16() {
            200..300 => return Ok(()),
            300..=399 => "Redirects are not followed. Add the address that it leads to.",
            401 | 403 if self.topic.is_some() => "Add the topic again, with a token that may write to it.",
            429 | 500.. => "It may work again later.",
            _ => "Check that the webhook still exists, and is of this kind.",
        };
        Err(format!("{} answered {status}. {advice}", self.url.authority()))
    }
}

/// Leaves the server's root, which alone takes JSON.
fn take_topic(url: &mut Url) -> Result<String> {
    let path = url.path().trim_end_matches('/').to_owned();
    let (root, topic) = path.rsplit_once('/').unwrap_or_default();
    let is_plain = topic.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if topic.is_empty() || topic.len() > MAX_TOPIC_BYTES || !is_plain {
        let detail =
            format!("The address must end in a topic: up to {MAX_TOPIC_BYTES} letters, digits, - and _.");
        return Err(Error::invalid("invalid", detail));
    }
    url.set_path(&format!("{root}/"));
    Ok(topic.into())
}
