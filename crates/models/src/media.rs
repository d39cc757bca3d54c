//! Which of a conversation's images and PDFs a model is shown.

use std::collections::VecDeque;

use bytes::Bytes;
use rig_core::catalog::ModelSpec;
use rig_core::message::{
    Document, DocumentMediaType, DocumentSourceKind, Image, ImageMediaType, MimeType, UserContent,
};
use workstead_core::provider::Wire;
use workstead_core::turn::{Blob, Turn};

use crate::Request;

const PDF: &str = "application/pdf";

const MAX_IMAGES: usize = 100;
/// In a request with more, Claude refuses any image over 2000 pixels a side.
const MAX_CLAUDE_IMAGES: usize = 20;
/// Claude takes 100 pages in a request, and a tool's PDF has up to 10.
const MAX_PDFS: usize = 10;
/// Base64 adds a third, and a request to Anthropic may have 32 MB.
const MAX_BYTES: usize = 20_000_000;
/// A request to Gemini may have 20 MB.
const MAX_GEMINI_BYTES: usize = 12_000_000;

/// No model is known to count more for an image, but for GPT-4o mini, whose tokens are that much cheaper.
const IMAGE_TOKENS: u64 = 16_400;
const MINI_IMAGE_TOKENS: u64 = 48_200;
/// For up to 10 pages, each as text and as a picture.
const PDF_IMAGES: u64 = 5;

/// What images and PDFs take up in a request, and the most tokens that they can be counted as.
#[derive(Default)]
pub(crate) struct Weight {
    pub bytes: u64,
    pub tokens: u64,
}

/// What a model can see, and how much of it in one request.
pub(crate) struct Sight {
    pub images: bool,
    pub pdfs: bool,
    gifs: bool,
    max_images: usize,
    max_bytes: usize,
    image_tokens: u64,
}

#[derive(Clone)]
enum Form {
    Image(ImageMediaType),
    Pdf,
}

impl Sight {
    pub fn new(wire: Wire, name: &str, spec: Option<&ModelSpec>) -> Self {
        // A gateway has the limits of the maker behind it.
        let is_claude = wire == Wire::Anthropic || name.contains("claude");
        let is_gemini = wire == Wire::Gemini || name.contains("gemini");
        Self {
            images: spec.is_none_or(|spec| spec.input.image),
            // OpenAI takes PDFs for every model that sees, whatever the catalog says.
            pdfs: spec.is_none_or(|spec| spec.input.pdf || spec.input.image),
            gifs: !is_gemini,
            max_images: if is_claude { MAX_CLAUDE_IMAGES } else { MAX_IMAGES },
            max_bytes: if is_gemini { MAX_GEMINI_BYTES } else { MAX_BYTES },
            image_tokens: if name.contains("gpt-4o-mini") { MINI_IMAGE_TOKENS } else { IMAGE_TOKENS },
        }
    }

    /// How many of the blobs that the model could see are left out, oldest first, for the rest to fit.
    ///
    /// Each change loses the prompt cache from there on. So when a limit is passed, blobs that the model
    /// has already answered are left out until half of it is free.
    pub fn outdated(&self, request: &Request<'_>) -> usize {
        let mut shown = VecDeque::new();
        let (mut outdated, mut answered) = (0, 0);
        for turn in request.turns {
            if matches!(**turn, Turn::Assistant { .. }) {
                answered = outdated + shown.len();
            }
            for seen in turn.images().iter().filter_map(|blob| self.see(blob, request).ok()) {
                shown.push_back(seen);
                if !self.has_room(&shown, 1) {
                    while !self.has_room(&shown, if outdated < answered { 2 } else { 1 }) {
                        shown.pop_front();
                        outdated += 1;
                    }
                }
            }
        }
        outdated
    }

    /// Whether `shown` fits into a request this many `times`.
    fn has_room(&self, shown: &VecDeque<(Form, &Bytes)>, times: usize) -> bool {
        let pdfs = shown.iter().filter(|(form, _)| matches!(form, Form::Pdf)).count();
        let bytes: usize = shown.iter().map(|(_, bytes)| bytes.len()).sum();
        shown.len() * times <= self.max_images && pdfs * times <= MAX_PDFS && bytes * times <= self.max_bytes
    }

    /// The blob as a part of a message, or the words that stand in for it. `outdated` is counted down.
    pub fn part(
        &self,
        blob: &Blob,
        request: &Request<'_>,
        outdated: &mut usize,
        weight: &mut Weight,
    ) -> Result<UserContent, String> {
        let omitted = |reason| format!("({} omitted: {reason})", if is_pdf(blob) { "PDF" } else { "image" });
        let (form, bytes) = self.see(blob, request).map_err(omitted)?;
        if let Some(fewer) = outdated.checked_sub(1) {
            *outdated = fewer;
            return Err(omitted("a request has room only for the latest ones"));
        }
        weight.bytes += bytes.len() as u64 / 3 * 4;
        weight.tokens += self.image_tokens * if is_pdf(blob) { PDF_IMAGES } else { 1 };
        let data = DocumentSourceKind::Raw(bytes.to_vec());
        Ok(match form {
            Form::Image(media_type) => {
                UserContent::Image(Image { data, media_type: Some(media_type), ..Image::default() })
            }
            Form::Pdf => UserContent::Document(Document {
                data,
                media_type: Some(DocumentMediaType::PDF),
                additional_params: None,
            }),
        })
    }

    /// The error says why the model cannot see the blob.
    fn see<'a>(&self, blob: &Blob, request: &Request<'a>) -> Result<(Form, &'a Bytes), &'static str> {
        use ImageMediaType::{GIF, JPEG, PNG, WEBP};
        let form = match ImageMediaType::from_mime_type(&blob.media_type) {
            _ if is_pdf(blob) => self.pdfs.then_some(Form::Pdf).ok_or("this model does not take PDFs")?,
            _ if !self.images => return Err("this model does not take images"),
            Some(GIF) if !self.gifs => return Err("this model does not take GIF; convert it to PNG"),
            Some(media_type @ (GIF | JPEG | PNG | WEBP)) => Form::Image(media_type),
            _ => return Err("only PNG, JPEG, GIF and WebP can be shown"),
        };
        Ok((form, request.images.get(&blob.id).ok_or("it is no longer stored")?))
    }
}

pub(crate) fn is_pdf(blob: &Blob) -> bool {
    blob.media_type == PDF
}
