//! What a chat's model is given. A run and the Context panel get it from the same code.

use std::sync::Arc;

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_agent::Briefing;
use workstead_core::{
    connector,
    context::{self, Context, Setting},
    conversation::{Conversation, estimate, tokens_in},
    event::{Body, Event},
    id::ChatId,
    piece::{Piece, Topic},
    playbook, prompt,
    record::Caller,
    run::RunRecord,
    sub_agent,
    tools::ToolState,
    turn::ToolSpec,
};
use workstead_files::checkpoint::Journal;
use workstead_store::ChatChange;

use crate::{
    App, Result, authority::Terms, blocking, chat::no_such_chat, feed::Change, memory::Desk, new_id,
    setup::Setup, skill::Kit, toolbox::Outfit,
};

/// What the next model call will hold. Tokens are estimates, at four bytes each.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Context)]
pub struct ChatContext {
    /// The chat's, else its mode's, else its agent's, else the default.
    pub model: Option<String>,
    /// The model's context window, if it is known.
    pub window: Option<u64>,
    /// The sum of the pieces, the conversation and the tools.
    pub tokens: u64,
    /// Instructions, the agent link or the like have changed, and the chat has not heard.
    pub reload_due: bool,
    pub pieces: Vec<ShownPiece>,
    pub conversation: History,
    pub tools: Vec<ShownTool>,
    /// All that are offered, with the list of those that the model can load.
    pub tool_tokens: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownPiece {
    #[serde(flatten)]
    pub piece: Piece,
    pub label: String,
    pub tokens: u64,
    pub via: Via,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    /// In the system prompt.
    Prompt,
    /// It was sent along with an earlier message.
    Note,
    /// It will be sent along with the next one.
    NextMessage,
}

/// The messages, replies and results, without the notes among them.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct History {
    pub turns: usize,
    pub tokens: u64,
    /// Its earlier part has been replaced by a summary.
    pub summarized: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownTool {
    #[serde(flatten)]
    pub state: ToolState,
    /// Zero for a tool that is not offered, or not loaded yet.
    pub tokens: u64,
}

/// A briefing, with what it was made from.
pub(crate) struct Prepared {
    pub briefing: Briefing,
    pub skills: Arc<Kit>,
    context: Context,
    states: Vec<ToolState>,
}

impl App {
    /// Has the chat's next message rebuild its system prompt from what is there now.
    pub async fn reload(&self, caller: &Caller, id: ChatId) -> Result<()> {
        if !self
            .store
            .write()
            .await?
            .update_chat(caller, id, ChatChange { reload: true, ..ChatChange::default() })
            .await?
        {
            return Err(no_such_chat());
        }
        self.live.announce(caller, Change::Chat { id });
        Ok(())
    }

    pub async fn context(&self, caller: &Caller, id: ChatId) -> Result<ChatContext> {
        let setup = self.setup(caller, self.chat(caller, id).await?).await?;
        let mut conversation = self.conversation(id).await?;
        let Prepared { briefing, context, states, .. } =
            self.prepare(caller, &setup, &conversation, None).await?;
        let reload_due = context.is_reload_due(&conversation);

        let mut coming = Vec::new();
        for body in briefing.events {
            match body {
                Body::Note(note) => coming.push(note),
                body => conversation.apply(&Event {
                    seq: conversation.last_seq() + 1,
                    run_id: new_id(),
                    at: Timestamp::MIN,
                    body,
                }),
            }
        }
        let in_prompt = conversation
            .prompt()
            .into_iter()
            .flat_map(|(_, prompt)| &prompt.pieces)
            .map(|piece| shown(piece, Via::Prompt));
        let notes = conversation.notes().map(|note| shown(note, Via::Note));
        let pieces: Vec<_> =
            in_prompt.chain(notes).chain(coming.iter().map(|note| shown(note, Via::NextMessage))).collect();

        let in_notes: u64 =
            pieces.iter().filter(|piece| piece.via == Via::Note).map(|piece| piece.tokens).sum();
        let turns = conversation.turns();
        let tokens = turns.iter().map(|turn| estimate(turn)).sum::<u64>().saturating_sub(in_notes);
        let history = History { turns: turns.len(), tokens, summarized: conversation.is_summarized() };

        let offered = briefing.tools.offered(conversation.wanted_tools());
        let size =
            |spec: &ToolSpec| tokens_in(&format!("{} {} {}", spec.name, spec.description, spec.parameters));
        let tool = |state: ToolState| ShownTool {
            tokens: offered.iter().find(|spec| spec.name == state.name).map_or(0, size),
            state,
        };
        let tools: Vec<_> = states.into_iter().map(tool).collect();
        let tool_tokens = offered.iter().map(size).sum();
        let tokens = pieces.iter().map(|piece| piece.tokens).sum::<u64>() + tool_tokens + history.tokens;

        let model = setup.model().or(self.settings(caller).await?.model);
        let window = match &model {
            Some(model) => self.model(caller, model, id).await.ok().and_then(|model| model.context_window()),
            None => None,
        };
        Ok(ChatContext {
            model,
            window,
            tokens,
            reload_due,
            pieces,
            conversation: history,
            tools,
            tool_tokens,
        })
    }

    pub(crate) async fn conversation(&self, id: ChatId) -> Result<Conversation> {
        Ok(Conversation::replay(&self.log_tail(id, Conversation::is_whole_in).await?))
    }

    /// Works out what a conversation must be told, and its tools, as things stand now.
    pub(crate) async fn prepare(
        &self,
        caller: &Caller,
        setup: &Setup,
        conversation: &Conversation,
        run: Option<(&RunRecord, &Journal)>,
    ) -> Result<Prepared> {
        let (place, mut states) = (self.place(caller, setup)?, self.tools_of(caller, setup).await?);
        let grants = self.grants(caller, place.owner).await?;
        let shell =
            states.iter().any(|tool| tool.on && tool.name == "bash").then(|| self.shell_availability(caller));

        let reader = place.clone();
        let mut found = blocking(move || reader.pieces()).await?;
        found.extend(
            shell
                .as_ref()
                .and_then(|shell| shell.as_ref().err())
                .map(|why| context::shell_is_off(&why.to_string())),
        );
        found.extend(crate::grant::piece(&place.widen(grants.clone())));
        found.extend(setup.agent.as_ref().and_then(|agent| playbook::piece(&agent.playbook)));
        if setup.chat.parent_id.is_some() {
            sub_agent::recast(&mut found);
        }
        // A first conversation takes a person.
        found.retain(|piece| piece.topic != Topic::Bootstrap || setup.chat.origin.is_none());
        let skills = self.kit(caller, setup, conversation).await?;
        found.extend(skills.piece());
        let agent = setup.agent.as_ref().map(|agent| agent.id);
        found.extend(self.company_pieces(caller, setup.project.as_ref(), agent).await?);
        let at_hand = self.hold_memory(caller, setup, &states, conversation, &mut found).await?;
        let setting = Setting {
            project: setup.project.as_ref(),
            agent: setup.agent.as_ref(),
            mode: &setup.mode,
            ground: &place.shown_ground(),
            today: ZonedDateTime::now().date(),
            reloaded_at: setup.chat.reloaded_at,
            keeps_home_private: setup.keeps_home_private(caller),
        };
        let context = Context::new(setting, found);

        let shown: Vec<_> =
            [Topic::Notes, Topic::Memory].into_iter().filter_map(|topic| context.piece(topic)).collect();
        // Calls that are still open were made before the model could see any of this.
        let shown = if conversation.has_open_calls() { &[][..] } else { &shown };
        let terms =
            Terms::new(self, caller, place.owner, &setup.stamp, setup.rights(), grants.clone()).into();
        let desk = Desk::of(caller, setup, run.map(|(run, _)| run));
        let outfit = Outfit {
            desk: desk.as_ref(),
            terms,
            chat: setup.chat.id,
            origin: setup.chat.origin,
            place,
            states: &states,
            at_hand,
            grants,
            has_shell: matches!(shell, Some(Ok(()))),
            // All members of the workspace read that home, so a restricted project must not write to it.
            reaches_home: context.knows_its_agent(conversation)
                && !setup.keeps_home_private(caller)
                && !setup.project.as_ref().is_some_and(|project| project.is_restricted),
            shown,
            playbook: (setup.agent.as_ref().map(|agent| &*agent.playbook)).filter(|_| {
                context.piece(Topic::Playbook).is_some() && context.knows_its_agent(conversation)
            }),
            skills: &skills,
            run,
        };
        let mut tools = self.toolbox(caller, outfit).await?;
        self.add_sweep_tool(caller, setup, run.map(|(run, _)| run), &mut tools).await?;
        // Some are on and yet not to be had, such as a search with no provider.
        let is_there =
            |name: &str| connector::is_switch(name) || tools.specs().iter().any(|spec| spec.name == name);
        states.retain(|state| !state.on || is_there(&state.name));
        let mut events = context.briefing(conversation);
        self.brief_on_memory(caller, desk.as_ref(), conversation, &mut events).await?;
        Ok(Prepared { briefing: Briefing { events, tools }, skills, context, states })
    }
}

fn shown(piece: &Piece, via: Via) -> ShownPiece {
    let sent = if via == Via::Prompt { prompt::piece(piece) } else { prompt::note(piece) };
    ShownPiece { piece: piece.clone(), label: piece.topic.label().into(), tokens: tokens_in(&sent), via }
}
