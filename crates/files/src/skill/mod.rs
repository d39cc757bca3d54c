//! The files of skills: taken from an archive, found in a tree, stored, and shown to tools and commands.

mod bundle;
mod find;
mod rack;
mod shelf;
mod source;
mod unpack;

pub use self::{
    bundle::{Bundle, BundledFile, MAX_SKILL_BYTES, MAX_SKILL_FILES},
    find::{FoundSkill, find, manifest_text, paths},
    rack::{Opened, Rack, Subtree},
    shelf::{Shelf, Stock, Stocked},
    source::{Candidate, Source},
    unpack::{MAX_SOURCE_BYTES, pack},
};

/// What systems and tools leave in a folder, and no skill means to hold.
fn is_litter(name: &str) -> bool {
    crate::portable::is_litter(name) || [".git", "__pycache__"].iter().any(|it| it.eq_ignore_ascii_case(name))
}
