//! Why a file gave no text.

use serde::{Deserialize, Serialize};

use crate::helper::{MAX_CPU_SECONDS, MAX_MEMORY_BYTES};
use crate::{MAX_BYTES, MAX_EXCERPT_BYTES, MAX_EXCERPT_PAGES, MAX_TEXT_BYTES};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("The file is password-protected. Save a copy without the password.")]
    PasswordProtected,
    #[error("The file is damaged, or is not of the type that its name says.")]
    Damaged,
    #[error("The file is in Word's old .doc format. Save it as .docx or PDF.")]
    OldWord,
    #[error("The file is too large: documents are read up to {} MiB. Split it.", MAX_BYTES >> 20)]
    TooLarge,
    #[error("The file is too large: it holds over {} MiB of text. Split it.", MAX_TEXT_BYTES >> 20)]
    TooMuchText,
    #[error("The file is too large or damaged: reading it takes over {} MiB of memory.", MAX_MEMORY_BYTES >> 20)]
    TooMuchMemory,
    #[error("The file is too large or damaged: reading it takes over {MAX_CPU_SECONDS} seconds.")]
    TooSlow,
    #[error("The file has no such pages. It has {count}, counted from 1.")]
    NoSuchPages { count: usize },
    #[error(
        "These pages are too large to show: the limit is {MAX_EXCERPT_PAGES} pages and {} MiB. Ask for fewer.",
        MAX_EXCERPT_BYTES >> 20
    )]
    ExcerptTooLarge,
    /// The fault is this machine's, so another attempt may work.
    #[error("The process that reads documents failed: {0}.")]
    Helper(String),
}
