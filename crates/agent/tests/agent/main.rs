#![allow(clippy::unwrap_used)]

mod tools;
