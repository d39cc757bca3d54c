//! Pictures, video and voice.

use std::fs;

use anyhow::{Context, Result};
use workstead_app::media::{MAX_RECORDING_BYTES, Speech, Transcript};
use workstead_core::{
    media::{GalleryItem, MediaModel, MediaModels, MediaUse},
    name,
};

use super::{files, place};
use crate::{
    arguments::MediaCommand,
    client::Client,
    input,
    layout::{listing, table},
    terminal::Terminal,
};

const MODELS: &str = "/media-models";

pub async fn run(client: &Client, command: MediaCommand, terminal: Terminal) -> Result<()> {
    let part_of = async |project: Option<String>, part: &str| {
        place::project(client, project.as_deref()).await.map(|it| format!("/projects/{}/{part}", it.id))
    };
    let choose = async |what, new: Option<MediaModel>, voice: Option<String>| {
        let mut models: MediaModels = client.get(MODELS).await?;
        let old = models.of(what).take();
        *models.of(what) = new.map(|MediaModel { model, usd }| {
            let kept = old.filter(|old| old.model == model).and_then(|old| old.usd);
            MediaModel { model, usd: usd.or(kept) }
        });
        models.voice = voice.unwrap_or(models.voice);
        terminal.result(&client.put(MODELS, &models).await?, details)
    };
    match command {
        MediaCommand::Show => terminal.result(&client.get(MODELS).await?, details),
        MediaCommand::Use { what, model, usd, voice } => {
            choose(what, Some(MediaModel { model, usd }), voice).await
        }
        MediaCommand::Off { what } => choose(what, None, None).await,
        MediaCommand::Gallery { project } => {
            let gallery = client.list(&part_of(project, "gallery").await?, "").await?;
            let none = "Nothing has been made here yet. Ask the agent for a picture or a video.";
            terminal.result(&gallery, |gallery| listing(&gallery.items, none, row))
        }
        MediaCommand::Get { path, project, output } => {
            files::get(client, &part_of(project, "files").await?, &path, output, terminal).await
        }
        MediaCommand::Remove { path, project } => {
            files::remove(client, &part_of(project, "files").await?, &path, terminal).await
        }
        MediaCommand::Hear { file } => {
            let wav = input::check_upload(&file, MAX_RECORDING_BYTES).and_then(|()| Ok(fs::read(&file)?));
            let wav = wav.with_context(|| format!("{} cannot be sent", file.display()))?;
            let heard: Transcript = client.post_bytes("/voice/transcriptions", wav).await?;
            terminal.result(&heard, |heard| heard.text.clone())
        }
        MediaCommand::Say { text, voice, output } => {
            let speech = Speech { text, voice };
            files::save_from(client.post_for_bytes("/voice/speech", &speech), "speech.wav", output, terminal)
                .await
        }
    }
}

fn details(models: &MediaModels) -> String {
    let mut models = models.clone();
    let chosen = MediaUse::ALL.map(|what| match models.of(what).take() {
        Some(MediaModel { model, usd }) => [
            what.to_string(),
            model,
            usd.map(|usd| format!("${usd} for {}", what.unit())).unwrap_or_default(),
        ],
        None => [what.to_string(), "off".into(), String::new()],
    });
    let voice = (!models.voice.is_empty()).then(|| ["voice".into(), models.voice, String::new()]);
    table(chosen.into_iter().chain(voice))
}

fn row(item: &GalleryItem) -> [String; 4] {
    let at = item.created_at.strftime("%F %R").to_string();
    [item.path.clone(), at, item.model.clone(), name::title(&item.prompt).unwrap_or_default()]
}
