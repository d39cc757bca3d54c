use std::any::TypeId;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use workstead_core::connector::ConnectorTool;
use workstead_core::turn::{Call, ToolSpec};
use workstead_files::Roots;

use super::connector::{Connector, Remote};
use super::load::Load;
use super::notes::Seen;
use super::{
    Authority, Effect, Output, Progress, Tool, ToolError, arguments, codemode, copy, delete, edit, find,
    grep, ls, read, write,
};

/// The strictest of the providers' limits.
const MAX_OFFERED: usize = 128;

/// The tools of one run.
#[derive(Clone, Default)]
pub struct Toolbox {
    specs: Vec<ToolSpec>,
    /// In the order of `specs`.
    tools: Vec<Arc<dyn AnyTool>>,
    rare: Load,
    authority: Option<Arc<dyn Authority>>,
    roots: Option<Roots>,
}

impl Toolbox {
    pub fn add<T: Tool>(&mut self, tool: T) {
        if let Some(summary) = T::ON_DEMAND {
            self.rare.add(T::NAME, summary);
        }
        self.insert(spec::<T>(), Arc::new(tool));
    }

    /// However many its tools are, they take one line until the model loads them.
    pub fn add_connector(&mut self, connector: Connector, tools: Vec<ConnectorTool>) {
        if !connector.is_at_hand {
            self.rare.add_connector(&connector, &tools);
        }
        let connector = Arc::new(connector);
        for tool in tools {
            let ConnectorTool { name, description, parameters, .. } = tool.clone();
            let remote = Remote { connector: Arc::clone(&connector), tool };
            self.insert(ToolSpec { name, description, parameters: parameters.into() }, Arc::new(remote));
        }
    }

    /// The rare tools stay last, so that the others are one slice.
    fn insert(&mut self, spec: ToolSpec, tool: Arc<dyn AnyTool>) {
        let at = if self.rare.has(&spec.name) { self.specs.len() } else { self.first_rare() };
        self.specs.insert(at, spec);
        self.tools.insert(at, tool);
    }

    fn first_rare(&self) -> usize {
        self.specs.partition_point(|spec| !self.rare.has(&spec.name))
    }

    /// Lists the rare tools that are in the box at this moment.
    pub fn add_loader(&mut self) {
        if self.rare.names().next().is_some() {
            let description = format!("{} {}", Load::DESCRIPTION, self.rare.listing());
            self.insert(ToolSpec { description, ..spec::<Load>() }, Arc::new(self.rare.clone()));
        }
    }

    /// `shown` has the typed path of each `MEMORY.md` in the model's context, with the text of it that is there.
    pub fn add_file_tools(&mut self, roots: &Roots, shown: &[(&str, &str)]) {
        let seen = Seen::new(roots, shown);
        self.add(read::Read(roots.clone(), seen.clone()));
        self.add(write::Write(roots.clone(), seen.clone()));
        self.add(edit::Edit(roots.clone(), seen));
        self.add(ls::Ls(roots.clone()));
        self.add(find::Find(roots.clone()));
        self.add(grep::Grep(roots.clone()));
        self.add(delete::Delete(roots.clone()));
        self.add(copy::Copy(roots.clone()));
        self.roots = Some(roots.clone());
    }

    /// Those of its file tools, for any other tool that writes a file.
    pub fn roots(&self) -> Option<&Roots> {
        self.roots.as_ref()
    }

    /// From now on, a call runs only with its permission.
    pub fn answer_to(&mut self, authority: impl Authority + 'static) {
        self.authority = Some(Arc::new(authority));
    }

    /// A script can call the tools that are in the box at this moment, and no others.
    pub fn add_codemode(&mut self) {
        self.add(codemode::Codemode(self.clone()));
    }

    /// A tool that is not kept is neither offered nor run.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        let all = self.specs.drain(..).zip(self.tools.drain(..));
        (self.specs, self.tools) = all.filter(|(spec, _)| keep(&spec.name)).unzip();
        self.rare.retain(keep);
    }

    /// All that can be called.
    pub fn specs(&self) -> &[ToolSpec] {
        &self.specs
    }

    /// What a model is sent: of the rare tools, only those that it has wanted. The order is fixed, so that a
    /// provider's prompt cache hits.
    pub fn offered(&self, wanted: &BTreeSet<String>) -> Cow<'_, [ToolSpec]> {
        let (usual, rare) = self.specs.split_at(self.first_rare());
        let mut offered = Cow::Borrowed(usual);
        let wanted = rare.iter().filter(|spec| self.rare.is_wanted(&spec.name, wanted));
        for spec in wanted.take(MAX_OFFERED.saturating_sub(usual.len())) {
            offered.to_mut().push(spec.clone());
        }
        offered
    }

    /// A call to an unknown tool runs nothing, so it counts as reading.
    pub fn effect(&self, name: &str) -> Effect {
        self.get(name).map_or(Effect::Reads, |(_, tool)| tool.effect())
    }

    /// Of the calls that a dead process left open, those that may have had an effect.
    pub async fn in_doubt<'a>(&self, open: &'a [Call]) -> Vec<&'a Call> {
        let may_change =
            |call: &&Call| self.get(&call.name).is_none_or(|(_, tool)| tool.effect() == Effect::Changes);
        // Those that follow a call which resumes have not had their turn.
        let reached = open.iter().take_while(|call| self.effect(&call.name) != Effect::Resumes);
        let changing: Vec<_> = reached.filter(may_change).collect();
        // They run in turn, so none has begun while the first waits.
        match (changing.first(), &self.authority) {
            (Some(first), Some(authority)) if authority.was_waiting(&first.id).await => Vec::new(),
            _ => changing,
        }
    }

    /// Answers a call. Whatever goes wrong becomes an error that the model can read.
    pub async fn call(&self, call: &Call, progress: Progress<'_>) -> Output {
        let outcome = AssertUnwindSafe(self.try_call(call, progress)).catch_unwind().await;
        let crashed = |_| Err(ToolError::new(format!("`{}` crashed; its outcome is unknown.", call.name)));
        let mut output = outcome.unwrap_or_else(crashed).unwrap_or_else(Output::from);
        if let Some(authority) = &self.authority {
            for text in output.diff.iter_mut().chain([&mut output.text]) {
                authority.mask(text).await;
            }
        }
        output
    }

    async fn try_call(&self, call: &Call, progress: Progress<'_>) -> Result<Output, ToolError> {
        if let Some(reason) = &call.invalid {
            return Err(ToolError::not_run(reason));
        }
        let Some((spec, tool)) = self.get(&call.name) else {
            let usual = self.specs[..self.first_rare()].iter().map(|spec| spec.name.as_str());
            let names: Vec<_> = usual.chain(self.rare.names()).collect();
            return Err(ToolError::not_run(format!(
                "there is no tool `{}`. The tools: {}",
                call.name,
                names.join(", ")
            )));
        };
        tool.call(call, &spec.parameters, self.authority.as_deref(), progress).await
    }

    fn get(&self, name: &str) -> Option<(&ToolSpec, &dyn AnyTool)> {
        self.specs.iter().zip(self.tools.iter().map(Arc::as_ref)).find(|(spec, _)| spec.name == name)
    }
}

/// A schema is derived once per process.
fn spec<T: Tool>() -> ToolSpec {
    static SPECS: Mutex<BTreeMap<TypeId, ToolSpec>> = Mutex::new(BTreeMap::new());
    let derive = || ToolSpec {
        name: T::NAME.into(),
        description: T::DESCRIPTION.into(),
        parameters: arguments::schema::<T::Input>().into(),
    };
    SPECS.lock().entry(TypeId::of::<T>()).or_insert_with(derive).clone()
}

pub(super) type Running<'a> = BoxFuture<'a, Result<Output, ToolError>>;

/// A [`Tool`] without its input type.
pub(super) trait AnyTool: Send + Sync {
    fn effect(&self) -> Effect;
    fn call<'a>(
        &'a self,
        call: &'a Call,
        schema: &'a Value,
        authority: Option<&'a dyn Authority>,
        progress: Progress<'a>,
    ) -> Running<'a>;
}

impl<T: Tool> AnyTool for T {
    fn effect(&self) -> Effect {
        T::EFFECT
    }

    fn call<'a>(
        &'a self,
        call: &'a Call,
        schema: &'a Value,
        authority: Option<&'a dyn Authority>,
        progress: Progress<'a>,
    ) -> Running<'a> {
        Box::pin(async move {
            let mut input = arguments::parse(&call.arguments, schema).map_err(ToolError::not_run)?;
            if let (Some(request), Some(authority)) = (self.request(&mut input), authority) {
                authority.permit(&call.id, request, self.preview(&input).boxed()).await?;
            }
            self.run(input, progress).await
        })
    }
}
