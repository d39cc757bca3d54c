//! A program that uses the crate as the server does: it prints the text of each file that it is given.

use std::{env, fs, io};

use workstead_documents::{Kind, Section};

fn main() -> io::Result<()> {
    workstead_documents::serve_if_helper();
    for path in env::args().skip(1) {
        let bytes = fs::read(&path)?;
        let kind = Kind::of(&path, &bytes).ok_or(io::ErrorKind::InvalidInput)?;
        match workstead_documents::text(kind, &bytes) {
            Ok(document) => {
                for Section { label, text } in &document.sections {
                    println!("[{label}]\n{text}");
                }
            }
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
