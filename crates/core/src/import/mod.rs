//! Reading what other programs wrote: [`detect`] says whose a source is, and a [`Plan`] what it holds.

mod chatgpt;
mod claude;
mod detect;
mod homes;
mod json;
mod listing;
mod plan;
mod projects;
mod report;
mod rules;
mod transcript;

pub use self::{
    detect::{Found, LONE_FILE, detect, parts},
    json::Records,
    listing::Listing,
    plan::{Content, File, Home, Open, Plan, Project, Role, Skill, left_out, unreadable},
    report::{Fate, Group, Item, Kind, Report, Source},
    rules::{ChatState, Growth, Verdict, beside},
    transcript::{Answer, Enclosure, Exchange, Transcript},
};
