//! An organization's SMTP server. Its password goes in, and never comes out.

use std::{
    error::Error as _,
    net::{IpAddr, SocketAddr},
};

use lettre::{
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{
        self,
        authentication::{Credentials, DEFAULT_MECHANISMS},
        client::{AsyncSmtpConnection, TlsParameters},
        extension::ClientId,
    },
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use url::Host;
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::OrgId,
    member::Role,
    name,
    notice::{self, channel::ChannelKind, message::Message},
    record::Caller,
};
use workstead_sandbox::is_public;

use super::{
    channel::{pasted, revived},
    delivery::in_time,
};
use crate::{App, Error, Result, audit, member, web};

const SETTING: &str = "mail-server";
const MAX_USER_CHARS: usize = 500;
const MAX_REPLY_CHARS: usize = 300;
pub(super) const NO_SERVER: &str = "There is no mail server. An admin sets one up in Settings.";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MailSecurity {
    /// A server that does not offer it is refused.
    #[default]
    Starttls,
    Tls,
    /// Only on this machine or, with no password, on a private network.
    Plain,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MailServer {
    pub host: String,
    pub port: u16,
    pub security: MailSecurity,
    /// Empty if it takes no sign-in.
    pub user: String,
    pub from: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MailSettings {
    /// Null until one is set up, and until then no email is sent.
    pub server: Option<MailServer>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMailServer {
    pub host: String,
    /// 587 for STARTTLS, 465 for TLS and 25 for plain, unless given.
    pub port: Option<u16>,
    /// STARTTLS unless given.
    pub security: Option<MailSecurity>,
    pub user: Option<String>,
    #[schema(value_type = Option<String>, write_only)]
    pub password: Option<SecretString>,
    /// The sender: an address, or `Name <address>`.
    pub from: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    server: MailServer,
    sealed_password: String,
    /// Only the install's owner can vouch for an address in the server's own network.
    may_be_private: bool,
}

impl App {
    pub async fn mail_settings(&self, caller: &Caller) -> Result<MailSettings> {
        member::require(caller, Role::Admin)?;
        Ok(MailSettings { server: self.stored_mail_server(caller.org).await?.map(|stored| stored.server) })
    }

    /// Stores it only if it can be signed in to. The password is given anew each time, so a stored one cannot
    /// be pointed at another host.
    pub async fn set_mail_server(&self, caller: &Caller, mut new: NewMailServer) -> Result<MailSettings> {
        member::require(caller, Role::Admin)?;
        let (password, server) = (new.password.take().unwrap_or_default(), MailServer::checked(new)?);
        if server.user.is_empty() != password.expose_secret().is_empty() {
            return Err(Error::invalid("invalid", "Give both a user name and a password, or neither."));
        }
        let sealed_password = self.vault.seal(&password, &purpose(caller.org, &server))?;
        let stored = Stored { server, sealed_password, may_be_private: caller.owns_install };
        let trial =
            async { self.connect(caller.org, &stored).await?.quit().await.map_err(|error| refusal(&error)) };
        in_time(trial).await.map_err(|failure| Error::invalid("mail-failed", failure))?;

        let mut db = self.store.begin().await?;
        db.put_setting(caller.org, SETTING, Some(&serde_json::to_string(&stored).map_err(Error::internal)?))
            .await?;
        for channel in db.channels(caller.org, None).await?.iter().filter(|it| it.kind == ChannelKind::Email)
        {
            db.set_channel_state(channel.id, channel.last_try.as_ref(), revived(channel)).await?;
        }
        let detail = format!("Set up email through {}:{}", stored.server.host, stored.server.port);
        audit::record(&mut db, caller, "mail-server.set", &detail).await?;
        db.commit().await?;
        self.notify(caller);
        Ok(MailSettings { server: Some(stored.server) })
    }

    pub async fn delete_mail_server(&self, caller: &Caller) -> Result<()> {
        member::require(caller, Role::Admin)?;
        let mut db = self.store.begin().await?;
        db.put_setting(caller.org, SETTING, None).await?;
        audit::record(&mut db, caller, "mail-server.removed", "Removed the mail server").await?;
        Ok(db.commit().await?)
    }

    pub(super) async fn stored_mail_server(&self, org: OrgId) -> Result<Option<Stored>> {
        let stored = self.store.read().await?.setting(org, SETTING).await?;
        stored.map(|stored| serde_json::from_str(&stored).map_err(Error::internal)).transpose()
    }

    pub(super) async fn send_email(&self, org: OrgId, to: &str, message: &Message) -> Result<(), String> {
        let stored = self.stored_mail_server(org).await.map_err(|error| error.detail)?.ok_or(NO_SERVER)?;
        let email = compose(&stored.server.from, to, message).map_err(|error| error.detail)?;
        let mut connection = self.connect(org, &stored).await?;
        connection.send(email.envelope(), &email.formatted()).await.map_err(|error| refusal(&error))?;
        // The message has been taken, however the farewell goes.
        connection.abort().await;
        Ok(())
    }

    /// Secured and signed in to, at an address that was checked.
    async fn connect(&self, org: OrgId, stored: &Stored) -> Result<AsyncSmtpConnection, String> {
        let Stored { server, sealed_password, may_be_private } = stored;
        let password = (self.vault.open(sealed_password, &purpose(org, server))).ok_or(
            "The mail server does not fit the data folder's secret.key. Set it up again in Settings.",
        )?;
        let gate = web::Chosen { gate: None, may_be_private: *may_be_private };
        let addresses = self.boundaries.public_addresses(&gate, &server.host, server.port).await;
        let addresses = addresses.map_err(|refusal| refusal.for_tenant().to_string())?;
        let is_safe =
            |it: &SocketAddr| it.ip().is_loopback() || (server.user.is_empty() && !is_public(it.ip()));
        if server.security == MailSecurity::Plain && !addresses.iter().all(is_safe) {
            return Err(
                "Plain SMTP is only for this machine or, with no password, a private network. Choose \
                        STARTTLS or TLS."
                    .into(),
            );
        }
        let (host, security) = (server.host.clone(), server.security);
        // This reads the system's certificates.
        let tls = spawn_blocking(move || {
            (security != MailSecurity::Plain).then(|| TlsParameters::new(host)).transpose()
        });
        let tls = tls.await.map_err(|error| error.to_string())?;
        let opening = async {
            let (tls, hello) = (tls?, server.greeting());
            let at_once = tls.clone().filter(|_| security == MailSecurity::Tls);
            let mut connection =
                AsyncSmtpConnection::connect_tokio1(addresses.as_slice(), None, &hello, at_once, None)
                    .await?;
            if let Some(tls) = tls.filter(|_| security == MailSecurity::Starttls) {
                connection.starttls(tls, &hello).await?;
            }
            if !server.user.is_empty() {
                let credentials = Credentials::new(server.user.clone(), password.expose_secret().into());
                connection.auth(DEFAULT_MECHANISMS, &credentials).await?;
            }
            Ok(connection)
        };
        opening.await.map_err(|error| refusal(&error))
    }
}

impl MailServer {
    /// The sender's domain. Google's relay hangs up on the library's default, which is `[127.0.0.1]`.
    fn greeting(&self) -> ClientId {
        match mailbox(&self.from).map(|from| Host::parse(from.email.domain())) {
            Ok(Ok(Host::Domain(domain))) => ClientId::Domain(domain),
            _ => ClientId::default(),
        }
    }

    fn checked(NewMailServer { host, port, security, user, from, .. }: NewMailServer) -> Result<Self> {
        let host = match pasted(&host).parse::<IpAddr>() {
            Ok(address) => address.to_string(),
            Err(_) => Host::parse(pasted(&host)).map(|host| host.to_string()).map_err(|_| {
                Error::invalid(
                    "invalid",
                    "Give the server's name alone, such as smtp.example.com, and its port apart.",
                )
            })?,
        };
        let security = security.unwrap_or_default();
        let port = port.unwrap_or(match security {
            MailSecurity::Starttls => 587,
            MailSecurity::Tls => 465,
            MailSecurity::Plain => 25,
        });
        let user = user.filter(|user| !user.trim().is_empty());
        let user =
            user.map(|user| name::line("user name", &user, MAX_USER_CHARS).map(String::from)).transpose()?;
        let from = from.trim().to_owned();
        mailbox(&from)?;
        Ok(Self { host, port, security, user: user.unwrap_or_default(), from })
    }
}

pub(super) fn mailbox(typed: &str) -> Result<Mailbox> {
    let detail = "That is not an email address. Write one, such as ada@example.com.";
    typed.trim_start_matches("mailto:").parse().map_err(|_| Error::invalid("invalid", detail))
}

fn compose(from: &str, to: &str, message: &Message) -> Result<lettre::Message> {
    let from = mailbox(from)?;
    // So that no out-of-office reply comes back.
    let automatic =
        HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
    lettre::Message::builder()
        .message_id(Some(format!("<{}@{}>", Uuid::now_v7(), from.email.domain())))
        .from(Mailbox { name: from.name.or_else(|| Some("Workstead".into())), email: from.email })
        .to(mailbox(to)?)
        .subject(message.title())
        .raw_header(automatic)
        .header(ContentType::TEXT_PLAIN)
        .body(message.email())
        .map_err(Error::internal)
}

fn refusal(error: &smtp::Error) -> String {
    let advice = match error.status().map(u16::from) {
        Some(530 | 534 | 535) => " Check the user name and the password.",
        Some(_) => "",
        None => " Check its name, port and security.",
    };
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    let reply = notice::line(&cause, MAX_REPLY_CHARS);
    format!("The mail server failed: {}.{advice}", reply.trim_end_matches('.'))
}

/// Binds a password to the server that it was tried at.
fn purpose(org: OrgId, server: &MailServer) -> String {
    format!("mail {org} {}:{}", server.host, server.port)
}
