use std::borrow::Cow;

use globset::GlobBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use workstead_files::{Kind, RelPath, Roots, search};

use super::{Effect, Output, Progress, Tool, ToolError, blocking, listing};

const MAX_PATHS: usize = 500;

pub struct Find(pub Roots);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name at any depth (*.rs), or a path below the folder (src/**/*.{js,ts})
    pattern: String,
    /// Folder to search, default all
    #[serde(default)]
    path: String,
}

impl Tool for Find {
    type Input = Input;
    const NAME: &str = "find";
    const DESCRIPTION: &str = "Find files and folders by glob. Skips what git ignores.";
    const EFFECT: Effect = Effect::Reads;

    async fn run(&self, Input { pattern, path }: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        if pattern.starts_with('/') || pattern.starts_with("../") {
            return Err(ToolError::new("The pattern is matched below `path`; put the folder there."));
        }
        let only_folders = pattern.ends_with('/');
        let pattern = composed(pattern.trim_end_matches('/'));
        let by_name = !pattern.contains('/');
        let glob = GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(true).build();
        let glob = glob.map_err(ToolError::new)?;

        blocking::reading(&self.0, &path, move |at, stop| {
            let glob = glob.compile_matcher();
            let visit = |path: &RelPath, kind| {
                let subject = if by_name { Some(path.name()) } else { path.below(&at.path) };
                let fits = kind == Kind::Folder || !only_folders;
                let matches = fits && subject.is_some_and(|subject| glob.is_match(&*composed(subject)));
                Vec::from_iter(matches.then(|| Ok(listing::mark(kind))))
            };
            Ok(listing::of_hits(at, &search(at.files(), &at.path, MAX_PATHS, stop, || visit)?))
        })
        .await
    }
}

/// One spelling for the two that `é` has.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}
