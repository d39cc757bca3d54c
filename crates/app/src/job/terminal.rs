//! A person's shells in a boundary. No agent can see or reach them.

use std::{
    num::NonZeroU16,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bytes::Bytes;
use futures::{Stream, StreamExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{member::Intent, record::Caller};
use workstead_sandbox::{Launch, Size};

use super::entry::{Entry, Kind};
use crate::{App, Page, Result, member};

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Terminal {
    pub id: u32,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
}

/// In characters. What is left out is that of 80 by 24.
#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TerminalSize {
    #[schema(value_type = Option<u16>, minimum = 1)]
    columns: Option<NonZeroU16>,
    #[schema(value_type = Option<u16>, minimum = 1)]
    rows: Option<NonZeroU16>,
}

impl From<TerminalSize> for Size {
    fn from(TerminalSize { columns, rows }: TerminalSize) -> Self {
        Self { columns: columns.map_or(80, NonZeroU16::get), rows: rows.map_or(24, NonZeroU16::get) }
    }
}

pub(super) enum Input {
    Bytes(Bytes),
    Size(TerminalSize),
}

/// One viewer's hold on a terminal. Several may share it.
pub struct Screen {
    app: App,
    terminal: Arc<Entry>,
    id: u64,
}

/// Output for a [`Screen`].
pub struct Drawing {
    pub bytes: Vec<u8>,
    /// It takes the place of all that is shown, and the queries in it are too old to answer.
    pub is_replay: bool,
}

impl App {
    /// The open ones, the oldest first.
    pub async fn terminals(&self, caller: &Caller, folder: &str) -> Result<Page<Terminal>> {
        let site = self.site(caller, folder).await?;
        Ok(self.jobs.list(&site, Kind::Terminal).map(|entry| Terminal::of(&entry)).collect())
    }

    pub async fn open_terminal(&self, caller: &Caller, folder: &str, size: TerminalSize) -> Result<Terminal> {
        let place = self.folder_or_copy(caller, folder).await?;
        Ok(Terminal::of(&*self.launch(caller, &place, Launch::Terminal(size.into())).await?))
    }

    /// Ends the shell and all that it started.
    pub async fn close_terminal(&self, caller: &Caller, folder: &str, id: u32) -> Result<()> {
        self.entry(caller, folder, Kind::Terminal, id).await?.stop().await;
        Ok(())
    }

    pub async fn attach_terminal(&self, caller: &Caller, folder: &str, id: u32) -> Result<Screen> {
        static SCREENS: AtomicU64 = AtomicU64::new(1);
        member::permit(caller, Intent::Change)?;
        let terminal = self.entry(caller, folder, Kind::Terminal, id).await?;
        Ok(Screen { app: self.clone(), terminal, id: SCREENS.fetch_add(1, Ordering::Relaxed) })
    }
}

impl Terminal {
    fn of(entry: &Entry) -> Self {
        Self { id: entry.id, started_at: entry.started_at }
    }
}

impl Screen {
    /// A replay and then what follows, with another replay if the reader falls behind. It ends with the shell, or
    /// when the server is stopping.
    pub fn drawings(&self) -> impl Stream<Item = Drawing> + use<> {
        let drawings = self.terminal.output().enumerate().map(|(index, excerpt)| Drawing {
            is_replay: index == 0 || excerpt.skipped > 0,
            bytes: excerpt.bytes,
        });
        drawings.take_until(self.app.live.closed())
    }

    pub async fn press(&self, keys: Bytes) {
        self.lead();
        self.send(Input::Bytes(keys)).await;
    }

    pub async fn resize(&self, size: TerminalSize) {
        self.lead();
        self.send(Input::Size(size)).await;
    }

    /// Every screen answers a program's query, such as where the cursor is. The program must hear only one.
    pub async fn answer(&self, text: String) {
        if self.terminal.lead_screen.load(Ordering::Relaxed) == self.id {
            self.send(Input::Bytes(text.into())).await;
        }
    }

    fn lead(&self) {
        self.terminal.lead_screen.store(self.id, Ordering::Relaxed);
    }

    async fn send(&self, input: Input) {
        // If the shell has gone, the drawings end.
        let _ = self.terminal.input.send(input).await;
    }
}
