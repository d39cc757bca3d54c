//! Making a picture or a video for a run: check, pay, ask, save, and enter it in the Gallery.

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Image, Output, image_type};
use workstead_core::{
    approval::Request,
    id::ProjectId,
    media::{GalleryItem, MediaKind, MediaUse},
    name,
    record::Caller,
    run::RunRecord,
};
use workstead_files::{Location, Roots};
use workstead_models::{Medium, Order};

use super::files;
use crate::{App, Error, Result, blocking, budget::Payer, new_id, now};

const MAX_PROMPT_CHARS: usize = 8000;
const MAX_SOURCES: usize = 8;
const MAX_SECONDS: u32 = 60;
/// What a quota must have free before anything is paid for.
const ROOM_FOR_A_PICTURE: usize = 8 << 20;
const ROOM_FOR_A_SECOND: usize = 3 << 20;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Square,
    Landscape,
    Portrait,
}

/// Either tool's input.
pub struct Wish {
    pub kind: MediaKind,
    pub prompt: String,
    pub path: String,
    pub from: Vec<String>,
    pub shape: Option<Shape>,
    pub seconds: Option<u32>,
}

impl Wish {
    /// It names all that leaves for the provider.
    pub fn request(&self) -> Request {
        let Self { kind, prompt, path, from, seconds, .. } = self;
        let length = seconds.map(|seconds| format!(" of {seconds} seconds")).unwrap_or_default();
        let from = if from.is_empty() { String::new() } else { format!(" from {}", from.join(", ")) };
        Request::Change { summary: format!("Make the {kind} {path}{length}{from}: {prompt}"), diff: None }
    }
}

#[derive(Clone)]
pub struct Maker {
    pub app: App,
    pub caller: Caller,
    pub project: Option<ProjectId>,
    pub run: Option<RunRecord>,
    pub roots: Roots,
}

impl Maker {
    /// Finds every fault that can be found before anything is paid for.
    pub async fn prepare(
        &self,
        Wish { kind, prompt, path, from, shape, seconds }: Wish,
    ) -> Result<(Order, Location)> {
        let prompt = name::prose("prompt", &prompt, MAX_PROMPT_CHARS)?;
        let refuse = |detail: &str| Err(Error::invalid("invalid", detail));
        if prompt.is_empty() {
            return refuse("the prompt is empty");
        }
        if from.len() > MAX_SOURCES {
            return refuse(&format!("`from` takes {MAX_SOURCES} pictures at most"));
        }
        if seconds.is_some_and(|seconds| !(1..=MAX_SECONDS).contains(&seconds)) {
            return refuse(&format!("`seconds` must be between 1 and {MAX_SECONDS}"));
        }
        let shape = shape.map(|shape| match shape {
            Shape::Square => workstead_models::Shape::Square,
            Shape::Landscape => workstead_models::Shape::Landscape,
            Shape::Portrait => workstead_models::Shape::Portrait,
        });
        let roots = self.roots.clone();
        blocking(move || {
            let at = files::target(&roots, &path, kind)?;
            let sources = from.iter().map(|typed| files::source(&roots, typed)).collect::<Result<_>>()?;
            Ok((Order { kind, prompt, sources, shape, seconds }, at))
        })
        .await
    }

    pub async fn make(&self, order: Order, at: Location) -> Result<Output> {
        let Self { app, caller, run, .. } = self;
        let run = run.as_ref().ok_or_else(|| Error::internal("Only a run can make it."))?;
        let (what, room) = match order.kind {
            MediaKind::Picture => (MediaUse::Pictures, ROOM_FOR_A_PICTURE),
            MediaKind::Video => (MediaUse::Video, ROOM_FOR_A_SECOND),
        };
        let chosen = app.chosen(caller, what).await?;
        let units = chosen.studio.units(&order);
        let room = app.reserve(caller, room * units as usize).await?;
        let made =
            chosen.call(app, Payer::Run(caller, run), units.into(), chosen.studio.make(&order)).await?;
        drop(room);

        // A task of its own, so that a stop does not come between the file and its record.
        let kept = tokio::spawn(self.clone().keep(made, at, order.prompt, chosen.model));
        kept.await.map_err(Error::internal)?
    }

    async fn keep(self, made: Medium, at: Location, prompt: String, model: String) -> Result<Output> {
        let (Medium { format, bytes }, kind) = (made.clone(), made.format.kind);
        let path = match blocking(move || files::save(&at, &made)).await {
            Ok(path) => path.as_str().to_owned(),
            Err(error) => {
                // The chat keeps a picture, so that what was paid for can still be had.
                let image =
                    image_type(&bytes).map(|it| Image { media_type: it.into(), bytes: bytes.clone() });
                let text = format!("The {kind} was made, but could not be saved. {error}");
                return Ok(Output { is_error: true, images: Vec::from_iter(image), ..text.into() });
            }
        };
        if let Some(project_id) = self.project {
            let item = GalleryItem {
                id: new_id(),
                project_id,
                path: path.clone(),
                kind,
                media_type: format.media_type.into(),
                size: bytes.len() as u64,
                prompt,
                model,
                chat_id: self.run.as_ref().map(|run| run.parent.map_or(run.chat, |parent| parent.chat)),
                created_at: now(),
            };
            let mut db = self.app.store.begin().await?;
            db.put_gallery_item(self.caller.org, &item).await?;
            db.commit().await?;
        }
        let text = format!("Saved the {kind} as {path} ({} bytes).", bytes.len());
        Ok(Output { made: Some(path), ..text.into() })
    }
}
