//! Listening and speaking. No audio is stored.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    id::ChatId,
    media::{MediaUse, wav_seconds},
    name,
    record::{Agent, Caller},
    usage::Account,
};

use crate::{App, Error, Result, budget::Payer};

/// OpenAI's limits, which other servers follow.
pub const MAX_RECORDING_BYTES: usize = 25 << 20;
const MAX_SPOKEN_CHARS: usize = 4096;
/// Servers that speak OpenAI's wire need a voice, and commonly know this one.
const FALLBACK_VOICE: &str = "alloy";

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct VoiceChat {
    /// The chat that it is for, whose project's budget it counts against.
    #[param(value_type = Option<String>)]
    pub chat: Option<ChatId>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Transcription)]
pub struct Transcript {
    /// Empty if nothing was said.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Speech {
    pub text: String,
    /// Unless given, that of the chat's agent, and else the default.
    pub voice: Option<String>,
}

impl App {
    pub async fn transcribe(&self, caller: &Caller, chat: Option<ChatId>, wav: Bytes) -> Result<Transcript> {
        let (payer, _) = self.speaker(caller, chat).await?;
        let seconds = wav_seconds(&wav)
            .ok_or_else(|| Error::invalid("invalid", "The recording must be an uncompressed WAV file."))?;
        let chosen = self.chosen(caller, MediaUse::Listening).await?;
        Ok(Transcript {
            text: chosen.call(self, payer, seconds / 60.0, chosen.studio.transcribe(wav)).await?,
        })
    }

    pub async fn speak(&self, caller: &Caller, chat: Option<ChatId>, speech: Speech) -> Result<Bytes> {
        let (payer, agent) = self.speaker(caller, chat).await?;
        let text = name::prose("text to speak", &speech.text, MAX_SPOKEN_CHARS)?;
        if text.is_empty() {
            return Err(Error::invalid("invalid", "There is no text to speak."));
        }
        let default = self.media_models(caller).await?.voice;
        let voices = [
            name::voice(speech.voice.as_deref().unwrap_or_default())?,
            agent.as_ref().map_or("", |agent| agent.voice.as_str()),
            &default,
        ];
        let voice = voices.into_iter().find(|voice| !voice.is_empty()).unwrap_or(FALLBACK_VOICE);
        let thousands = text.chars().map(|_| 0.001).sum();
        let chosen = self.chosen(caller, MediaUse::Speaking).await?;
        chosen.call(self, payer, thousands, chosen.studio.speak(&text, voice)).await
    }

    /// Who pays, and the agent whose home the chat is in or that its project is linked to.
    async fn speaker(
        &self,
        caller: &Caller,
        chat: Option<ChatId>,
    ) -> Result<(Payer<'static>, Option<Agent>)> {
        let (mut project, mut agent) = (None, None);
        if let Some(chat) = chat {
            let setup = self.setup(caller, self.chat(caller, chat).await?).await?;
            (project, agent) = (setup.project.map(|project| project.id), setup.agent);
        }
        let account = Account {
            org: caller.org,
            user: caller.user,
            project,
            agent: agent.as_ref().map(|agent| agent.id),
        };
        Ok((Payer::Person(account), agent))
    }
}
