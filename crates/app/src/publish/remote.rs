//! The protocol of an llms.py site.

use std::{
    io::{BufWriter, Seek},
    time::Duration,
};

use reqwest::{
    StatusCode,
    header::ACCEPT,
    multipart::{Form, Part},
};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use url::Url;
use workstead_core::{name, publish::Kind, record::Caller};
use workstead_files::Folder;

use super::{Snapshot, connection::Connection, shelf::Waiting};
use crate::{App, Error, Result, blocking, now, web};

const TIMEOUT: Duration = Duration::from_mins(30);
const MAX_ADDRESS_BYTES: usize = 2000;

enum Payload {
    Json(Value),
    Form(Form),
}

impl App {
    /// Returns the address that the site gives it.
    pub(super) async fn post_to_remote(
        &self,
        caller: &Caller,
        Connection { base_url, key }: &Connection,
        snapshot: &Snapshot,
        waiting: &Waiting,
    ) -> Result<Url> {
        let name = remote_name(snapshot);
        let (path, payload) = match snapshot.source.kind {
            Kind::Site => (vec!["publish", "project", &name], project(snapshot, waiting, &name).await?),
            Kind::Chat => (vec!["publish", "thread"], thread(snapshot)),
            Kind::Media => (vec!["publish", "media"], media(snapshot, waiting, &name).await?),
        };
        let url = below(base_url.as_str(), &path).ok_or_else(|| Error::internal("A site has no path."))?;
        let gate = web::Chosen { gate: None, may_be_private: caller.owns_install };
        let sending = async {
            let response = web::send(&self.boundaries, &gate, &url, |client, url| {
                let request = client.post(url).timeout(TIMEOUT).bearer_auth(key.expose_secret());
                match payload {
                    Payload::Json(thread) => request.json(&thread),
                    Payload::Form(form) => request.multipart(form),
                }
                .header(ACCEPT, "application/json")
            })
            .await?;
            Ok((response.status(), web::body(response).await?))
        };
        let failed = |why| Error::invalid("not-published", format_args!("It was not published. {why}"));
        let (status, body) = sending.await.map_err(|it: web::Failure| failed(it.for_tenant().to_string()))?;
        let text = String::from_utf8_lossy(&body);
        let answer = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let address =
            field(&answer, "publishedUrl").and_then(Value::as_str).filter(|it| !it.trim().is_empty());
        let is_fit = |url: &Url| url.scheme().starts_with("http") && url.as_str().len() <= MAX_ADDRESS_BYTES;
        address
            .and_then(|it| base_url.join(it).ok())
            .filter(|it| status.is_success() && is_fit(it))
            .ok_or_else(|| {
                failed(format!("{} {}", base_url.authority(), refusal(status, &answer, key.expose_secret())))
            })
    }
}

/// The address of `names` under `root`, each of them one segment whatever it holds.
pub(super) fn below(root: &str, names: &[&str]) -> Option<Url> {
    let mut url = Url::parse(root).ok()?;
    url.path_segments_mut().ok()?.pop_if_empty().extend(names);
    Some(url)
}

fn remote_name(Snapshot { source, title, .. }: &Snapshot) -> String {
    // The site keeps a project under the ASCII of its name, so 日本語 would replace Отчёт.
    if source.kind == Kind::Site && !title.is_ascii() {
        name::slug(title)
    } else {
        title.replace(['/', '\\', '"'], "-")
    }
}

/// The archive has no wrapping folder, so the site's root is its own.
async fn project(snapshot: &Snapshot, waiting: &Waiting, name: &str) -> Result<Payload> {
    let (files, waiting) = (snapshot.files.clone(), waiting.clone());
    let archive = blocking(move || {
        // Its own errors name its path.
        let mut archive = tempfile::tempfile_in(&waiting.0).map_err(|it| std::io::Error::from(it.kind()))?;
        let seconds = now().as_second().unsigned_abs();
        Folder::open(&waiting.files())?.pack_snapshot(&files, seconds, BufWriter::new(&archive))?;
        archive.rewind()?;
        Ok(archive)
    });
    let info = json!({
        "name": name, "folder": name::slug(name), "description": snapshot.description, "publish": "",
    });
    form(&info, archive.await?.into(), format!("{name}.tar.gz"), "application/gzip").await
}

async fn media(snapshot: &Snapshot, waiting: &Waiting, name: &str) -> Result<Payload> {
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let info = json!({
        "name": name, "type": kind.type_().as_str(), "size": snapshot.bytes(), "created": now(),
        "prompt": snapshot.description, "model": snapshot.model,
    });
    let file = tokio::fs::File::open(waiting.files().join(&snapshot.title)).await?;
    form(&info, file, name.into(), kind.essence_str()).await
}

fn thread(Snapshot { source, title, model, messages, .. }: &Snapshot) -> Payload {
    // A message's time is also its identity there, so no two may share one.
    let timed = messages.iter().scan(0, |last, said| {
        *last = said.at.as_millisecond().max(*last + 1);
        Some(json!({"role": said.role, "content": said.text, "timestamp": *last}))
    });
    let model = model.split_once('/').map_or(model.as_str(), |(_, name)| name);
    Payload::Json(json!({
        // A number of 32 bits. The site tells threads apart by their messages, and not by this.
        "id": source.subject.as_u64_pair().1 & 0x7fff_ffff,
        "title": title,
        // The site refuses a thread with none.
        "model": if model.is_empty() { "unknown" } else { model },
        "createdAt": messages.first().map(|said| said.at),
        "updatedAt": messages.last().map(|said| said.at),
        "messages": timed.collect::<Vec<_>>(),
        "metadata": {},
    }))
}

async fn form(info: &Value, file: tokio::fs::File, name: String, kind: &str) -> Result<Payload> {
    let size = file.metadata().await?.len();
    let info = Part::text(info.to_string()).file_name("info.json").mime_str("application/json");
    let file = Part::stream_with_length(file, size).file_name(name).mime_str(kind);
    let (info, file) = (info.map_err(Error::internal)?, file.map_err(Error::internal)?);
    Ok(Payload::Form(Form::new().part("info", info).part("file", file)))
}

fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn refusal(status: StatusCode, answer: &Value, key: &str) -> String {
    let holder = field(answer, "responseStatus").or(field(answer, "error")).unwrap_or(answer);
    let said = field(holder, "message").unwrap_or(holder).as_str();
    let said = said.and_then(|said| name::title(&said.replace(key, "[masked]")));
    let advice = match status.as_u16() {
        200..300 | 404 => "It gave no `publishedUrl`. Check that this is the address of an llms.py site.",
        300..=399 => "Redirects are not followed. Connect the address that it leads to.",
        401 | 403 => "Connect it again, with a key that may publish.",
        413 => "Publish less.",
        400 | 409 | 415 | 422 => "It does not take this as it is.",
        _ => "It may work again later.",
    };
    format!("answered {status}{}. {advice}", said.map(|said| format!(" (\"{said}\")")).unwrap_or_default())
}
