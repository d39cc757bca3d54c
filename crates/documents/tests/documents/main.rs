//! Files that the tests make, read through the public functions.

#![allow(clippy::unwrap_used)]

mod excel;
mod files;
mod helper;
mod pdf;
mod word;

use std::io::{Cursor, Write};

use workstead_documents::{Kind, Section};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The text of each section.
fn texts(kind: Kind, bytes: &[u8]) -> Vec<String> {
    let document = workstead_documents::text(kind, bytes).unwrap();
    document.sections.iter().map(|Section { text, .. }| text.clone()).collect()
}

fn labels(kind: Kind, bytes: &[u8]) -> Vec<String> {
    let document = workstead_documents::text(kind, bytes).unwrap();
    document.sections.iter().map(|Section { label, .. }| label.clone()).collect()
}

fn package(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in parts {
        zip.start_file(*path, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The container of Office's old formats and encrypted files, with one stream.
fn compound(stream: &str, bytes: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(bytes).unwrap();
    file.into_inner().into_inner()
}
