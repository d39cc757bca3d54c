use schemars::JsonSchema;
use serde::Deserialize;
use workstead_files::Roots;

use super::{Effect, Output, Progress, Tool, ToolError, blocking, listing};

const MAX_ENTRIES: usize = 1000;

pub struct Ls(pub Roots);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Default: the working folder
    #[serde(default)]
    path: String,
}

impl Tool for Ls {
    type Input = Input;
    const NAME: &str = "ls";
    const DESCRIPTION: &str = "List a folder. Folders end in /, symlinks in @.";
    const EFFECT: Effect = Effect::Reads;

    async fn run(&self, input: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        blocking::reading(&self.0, &input.path, |at, _| {
            let mut entries = at.files().list(&at.path)?;
            let total = entries.len();
            if total == 0 {
                return Ok(String::from("[The folder is empty.]").into());
            }
            entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            let lines =
                entries.into_iter().take(MAX_ENTRIES).map(|entry| entry.name + listing::mark(entry.kind));
            Ok(listing::of_lines(
                lines,
                total > MAX_ENTRIES,
                &format!("There are {total}: use find for others"),
            ))
        })
        .await
    }
}
