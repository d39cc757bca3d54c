//! Publishing, which shows what would leave before it does.

use anyhow::{Context, Result, bail};
use serde_json::json;
use workstead_app::publish::{NewSnapshot, Publication, PublicationChange, PublishConfig, Sending, Snapshot};
use workstead_core::{
    id::PublicationId,
    publish::{Kind, Target},
};

use super::{grant::secret, place};
use crate::{
    WrongUsage,
    arguments::{PublishCommand, PublishFlags},
    client::Client,
    layout::{count, listing, table, word},
    terminal::{self, QUIET, Terminal},
};

const CONFIG: &str = "/publish/config";

pub async fn run(client: &Client, command: PublishCommand, terminal: Terminal) -> Result<()> {
    // First, so that nothing is changed or asked for while publishing is off.
    let config: PublishConfig = client.get(CONFIG).await?;
    match command {
        PublishCommand::Site { folder, project, how } => {
            let id = place::project(client, project.as_deref()).await?.id.to_string();
            let (path, is_kept) = (format!("/projects/{id}"), folder.is_some() && !how.dry_run);
            let new = NewSnapshot { project: Some(id), publish: folder.clone(), ..NewSnapshot::default() };
            publish(client, new, how, terminal).await?;
            if is_kept {
                client.patch::<serde_json::Value>(&path, &json!({"publish": folder})).await?;
            }
            Ok(())
        }
        PublishCommand::Chat { id, how } => {
            client.enter_holder(&id.to_string()).await?;
            publish(client, NewSnapshot { chat: Some(id), ..NewSnapshot::default() }, how, terminal).await
        }
        PublishCommand::Media { file, project, how } => {
            let id = Some(place::project(client, project.as_deref()).await?.id.to_string());
            let new = match file.parse() {
                Ok(item) => NewSnapshot { project: id, item: Some(item), ..NewSnapshot::default() },
                Err(_) => NewSnapshot { folder: id, file: Some(file), ..NewSnapshot::default() },
            };
            publish(client, new, how, terminal).await
        }
        PublishCommand::List => terminal.result(&client.list("/publications", "").await?, |all| {
            listing(&all.items, "Nothing is published. `workstead publish site` publishes a project.", row)
        }),
        PublishCommand::Rollback { id, version } => {
            let version =
                Some(if let Some(version) = version { version } else { previous(client, id).await? });
            change(client, id, PublicationChange { version, expires_at: None }, terminal).await
        }
        PublishCommand::Expire { id, when } => {
            change(client, id, PublicationChange { version: None, expires_at: Some(when.0) }, terminal).await
        }
        PublishCommand::Revoke { id } => {
            client.delete::<()>(&format!("/publications/{id}")).await?;
            terminal.result(&(), |()| "Revoked. What a remote site was sent stays there.".into())
        }
        PublishCommand::Connect { address: None } => terminal.result(&config, connection),
        PublishCommand::Connect { address } => {
            let new = json!({"baseUrl": address, "apiKey": secret("API key")?});
            terminal.result(&client.put(CONFIG, &new).await?, connection)
        }
        PublishCommand::Disconnect => {
            client.delete::<()>(CONFIG).await?;
            terminal.result(&PublishConfig { base_url: None }, connection)
        }
    }
}

async fn publish(client: &Client, new: NewSnapshot, how: PublishFlags, terminal: Terminal) -> Result<()> {
    let snapshot: Snapshot = client.post("/publish/snapshots", &new).await?;
    let path = format!("/publish/snapshots/{}", snapshot.id);
    let outcome = async {
        if how.dry_run {
            return terminal.result(&snapshot, contents);
        }
        terminal::remark(QUIET, &format!("{}\n", contents(&snapshot)));
        if !how.yes && !terminal.is_attended() {
            bail!(WrongUsage("Nothing was published. Add --yes to publish this without being asked.".into()));
        } else if !how.yes && !terminal::confirm("Publish this?").await? {
            bail!("Nothing was published.");
        }
        let to = Some(if how.remote { Target::Remote } else { Target::Link });
        let sending = Sending { to, expires_at: how.expires.map(|when| when.0) };
        let published: Publication = client.post(&format!("{path}/send"), &sending).await?;
        terminal.result(&published, |published| published.published_url.clone())
    }
    .await;
    // It is gone already if it was sent.
    drop(client.delete::<()>(&path).await);
    outcome
}

async fn change(client: &Client, id: PublicationId, to: PublicationChange, terminal: Terminal) -> Result<()> {
    terminal
        .result(&client.patch(&format!("/publications/{id}"), &to).await?, |changed| table([row(changed)]))
}

async fn previous(client: &Client, id: PublicationId) -> Result<u32> {
    let all = client.list::<Publication>("/publications", "").await?.items;
    let link = all.iter().find(|it| it.id == id).context("This workspace has no such publication.")?;
    let mut numbers = link.versions.iter().map(|version| version.number);
    numbers.find(|number| *number < link.version).context("There is no earlier version.")
}

fn contents(snapshot: &Snapshot) -> String {
    let mut parts = if snapshot.source.kind == Kind::Chat {
        let said = snapshot.messages.iter().map(|said| format!("{}: {}", word(said.role), said.text));
        [snapshot.title.clone()].into_iter().chain(said).collect()
    } else {
        let files = snapshot.files.iter().map(|file| [file.path.clone(), count(file.size, "byte")]);
        vec![format!("{} to publish:\n{}", count(snapshot.files.len() as u64, "file"), table(files))]
    };
    if !snapshot.left_out.is_empty() {
        let rows = snapshot.left_out.iter().map(|left| [left.path.clone(), left.why.clone()]);
        parts.push(format!("Left out:\n{}", table(rows)));
    }
    let told = [&snapshot.description, &snapshot.model].into_iter().filter(|text| !text.is_empty());
    parts.extend(told.map(|text| format!("A remote site is also told: {text}")));
    parts.join("\n\n")
}

fn row(publication: &Publication) -> [String; 6] {
    let Publication { id, title, source, target, published_url, version, versions, .. } = publication;
    let state = match (target, versions.first()) {
        (Target::Link, Some(newest)) => format!("version {version} of {}", newest.number),
        _ => word(target),
    };
    let verb = if publication.expired { "expired" } else { "expires" };
    let end = publication.expires_at.map(|end| format!("{verb} {}", end.strftime("%F %R UTC")));
    [id.to_string(), word(source.kind), title.clone(), state, end.unwrap_or_default(), published_url.clone()]
}

fn connection(config: &PublishConfig) -> String {
    config.base_url.as_ref().map_or("No site is connected.".into(), |url| format!("Connected to {url}."))
}
