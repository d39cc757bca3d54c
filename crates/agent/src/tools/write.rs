use schemars::JsonSchema;
use serde::Deserialize;
use workstead_files::{Error, Roots};

use super::diff::{self, MAX_COMPARED_BYTES};
use super::{Effect, Output, Progress, Tool, ToolError, blocking};

pub struct Write(pub Roots);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    content: String,
}

impl Tool for Write {
    type Input = Input;
    const NAME: &str = "write";
    const DESCRIPTION: &str =
        "Create a file, with its folders, or replace all of it. To change part of a file, use edit.";
    const EFFECT: Effect = Effect::Changes;

    async fn run(&self, Input { path, content }: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let names_a_folder = path.ends_with('/');
        blocking::changing(&self.0, &path, move |at| {
            if names_a_folder {
                return Err(Error::IsFolder);
            }
            let mut old = None;
            at.files().update(&at.path, &mut |present| {
                old = present.map(|mut file| file.read_up_to(MAX_COMPARED_BYTES + 1)).transpose()?;
                Ok(content.clone().into_bytes())
            })?;

            let verb = if old.is_some() { "Replaced" } else { "Created" };
            let old = old.unwrap_or_default();
            let mut text = format!("{verb} {} ({} bytes).", at.spell(&at.path), content.len());
            // `read` hides line ends, so the model could not have known.
            if content.contains('\n') && !content.contains('\r') && old.windows(2).any(|pair| pair == b"\r\n")
            {
                text.push_str(" Its line ends were CRLF and are now LF.");
            }
            Ok(Output { diff: diff::hunks(&old, content.as_bytes()), ..text.into() })
        })
        .await
    }
}
