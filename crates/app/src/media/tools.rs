//! `make_picture` and `make_video`, as a model sees them.

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError, Toolbox};
use workstead_core::{
    approval::Request,
    id::ProjectId,
    media::MediaKind,
    record::Caller,
    run::RunRecord,
    tools::{MAKE_PICTURE, MAKE_VIDEO},
};

use super::maker::{Maker, Shape, Wish};
use crate::{App, Result};

impl App {
    pub(crate) async fn add_media_tools(
        &self,
        caller: &Caller,
        project: Option<ProjectId>,
        run: Option<&RunRecord>,
        is_on: impl Fn(&str) -> bool,
        tools: &mut Toolbox,
    ) -> Result<()> {
        // Choosing a model raises the revision, so most runs need not look.
        let may_have_models = run.is_none_or(|run| run.budget_revision > 0);
        let Some(roots) = tools.roots().filter(|_| may_have_models).cloned() else { return Ok(()) };
        let maker = Maker { app: self.clone(), caller: *caller, project, run: run.cloned(), roots };
        let models = self.media_models(caller).await?;
        if models.pictures.is_some() && is_on(MAKE_PICTURE) {
            tools.add(MakePicture(maker.clone()));
        }
        if models.video.is_some() && is_on(MAKE_VIDEO) {
            tools.add(MakeVideo(maker));
        }
        Ok(())
    }
}

#[derive(Deserialize, JsonSchema)]
struct PictureInput {
    /// What to show, or what to change
    prompt: String,
    /// A new file, such as images/logo.png
    path: String,
    /// Paths of pictures to edit or combine. They stay as they are
    #[serde(default)]
    from: Vec<String>,
    shape: Option<Shape>,
}

#[derive(Deserialize, JsonSchema)]
struct VideoInput {
    prompt: String,
    /// A new file, such as videos/intro.mp4
    path: String,
    /// Path of a picture to start from
    from: Option<String>,
    #[serde(default)]
    portrait: bool,
    /// Leave it out unless the length matters: models take only some, such as 4 or 8
    seconds: Option<u32>,
}

impl From<&PictureInput> for Wish {
    fn from(PictureInput { prompt, path, from, shape }: &PictureInput) -> Self {
        let (prompt, path, from) = (prompt.clone(), path.clone(), from.clone());
        Self { kind: MediaKind::Picture, prompt, path, from, shape: *shape, seconds: None }
    }
}

impl From<&VideoInput> for Wish {
    fn from(VideoInput { prompt, path, from, portrait, seconds }: &VideoInput) -> Self {
        let (prompt, path, from) = (prompt.clone(), path.clone(), from.iter().cloned().collect());
        let shape = Some(if *portrait { Shape::Portrait } else { Shape::Landscape });
        Self { kind: MediaKind::Video, prompt, path, from, shape, seconds: *seconds }
    }
}

/// The two tools differ only in their words and their input.
macro_rules! tool {
    ($tool:ident, $input:ty, $name:expr, $summary:literal, $description:literal) => {
        struct $tool(Maker);

        impl Tool for $tool {
            type Input = $input;
            const NAME: &str = $name;
            const DESCRIPTION: &str = $description;
            const EFFECT: Effect = Effect::Changes;
            const ON_DEMAND: Option<&str> = Some($summary);

            fn request(&self, input: &mut $input) -> Option<Request> {
                Some(Wish::from(&*input).request())
            }

            async fn preview(&self, input: &$input) -> Result<Option<String>, ToolError> {
                self.0.prepare(input.into()).await.map(|_| None).map_err(ToolError::not_run)
            }

            async fn run(&self, input: $input, _: Progress<'_>) -> Result<Output, ToolError> {
                let (order, at) = self.0.prepare(Wish::from(&input)).await.map_err(ToolError::not_run)?;
                self.0.make(order, at).await.map_err(ToolError::new)
            }
        }
    };
}

tool!(
    MakePicture,
    PictureInput,
    MAKE_PICTURE,
    "make or edit a picture",
    "Make a picture, or an edited copy of some, and save it. The person is shown it. Each call may cost money."
);
tool!(
    MakeVideo,
    VideoInput,
    MAKE_VIDEO,
    "make a short video",
    "Make a short video and save it. The person is shown it. Each call takes minutes and may cost money."
);
