//! A backup's file: a tar.gz with a checksum, which holds folders just as they are, and loose pieces.
//!
//! All of it blocks. Agents may be at work in the folders, so nothing here follows a link out of one.

mod pack;
mod seal;
mod unpack;

pub use self::{
    pack::{Omission, Packer},
    unpack::{Packed, Unpacker},
};
