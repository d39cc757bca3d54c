use bytes::Bytes;
use imagesize::ImageType;

/// Five million bytes in base64, which is the strictest of the providers' limits.
pub const MAX_IMAGE_BYTES: usize = 3_750_000;
/// In pixels.
pub const MAX_IMAGE_SIDE: usize = 8000;

/// A picture for the model to see.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub media_type: String,
    pub bytes: Bytes,
}

/// The media type of a PNG, JPEG, GIF or WebP image that is within the providers' limits.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let media_type = format(bytes)?;
    let size = imagesize::blob_size(bytes).ok()?;
    let fits = [size.width, size.height].iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side));
    (fits && bytes.len() <= MAX_IMAGE_BYTES).then_some(media_type)
}

/// The media type that a file's first bytes announce.
pub(super) fn format(head: &[u8]) -> Option<&'static str> {
    match imagesize::image_type(head).ok()? {
        ImageType::Png => Some("image/png"),
        ImageType::Jpeg => Some("image/jpeg"),
        ImageType::Gif => Some("image/gif"),
        ImageType::Webp => Some("image/webp"),
        _ => None,
    }
}
