//! Every effect of the project, as last loaded.

use std::sync::Arc;

use indexmap::IndexMap;

use super::report::Error;
use crate::diagnostic::{Diagnostic, Diagnostics, suggestion};
use crate::effect::Plan;
use crate::files::{Files, Recorder};
use crate::params::{Gate, Store};
use crate::project::EffectFile;
use crate::shader::Compiler;

pub type Catalog = IndexMap<String, Listing>;

#[derive(Clone)]
pub struct Listing {
    pub file: EffectFile,
    /// The last that loaded.
    pub plan: Option<Arc<Plan>>,
    /// Why the files as they now stand did not load.
    pub errors: Diagnostics,
    /// Set where they cost the GPU, until they are saved again.
    pub is_banned: bool,
    pub files: Arc<Recorder>,
}

impl Listing {
    pub fn load(file: EffectFile, files: Arc<dyn Files>, compiler: &Compiler, loop_budget: u32) -> Self {
        let files = Arc::new(Recorder::new(files));
        let (plan, errors) = match Plan::load(&file.path, &*files, compiler, loop_budget) {
            Ok(plan) => (Some(Arc::new(plan)), Vec::new()),
            Err(errors) => (None, errors),
        };
        Self { file, plan, errors, is_banned: false, files }
    }

    pub fn holds(&self, plan: &Arc<Plan>) -> bool {
        self.plan.as_ref().is_some_and(|own| Arc::ptr_eq(own, plan))
    }

    pub fn diagnostics(&self) -> Diagnostics {
        let warnings = self.plan.iter().filter(|_| self.errors.is_empty()).flat_map(|plan| &plan.warnings);
        blame(&self.file.name, self.errors.iter().chain(warnings).cloned())
    }
}

pub fn blame(effect: &str, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Diagnostics {
    diagnostics.into_iter().map(|diagnostic| Diagnostic { effect: effect.to_owned(), ..diagnostic }).collect()
}

pub fn unknown_effect<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let hint = match suggestion(name, known.clone()) {
        hint if hint.is_empty() => format!("; there are {}", known.collect::<Vec<_>>().join(", ")),
        hint => hint,
    };
    Error::NotFound(format!("there is no effect `{name}`{hint}"))
}

/// Gives the store a plan's schema, and has it refuse values whose resources this GPU cannot hold.
pub fn declare(store: &Store, effect: &str, plan: &Arc<Plan>, size: [u32; 2], max_buffer: u64) {
    let gated = plan.clone();
    let gate: Gate = Arc::new(move |values| gated.admits(values, size, max_buffer));
    store.declare(effect, plan.schema.clone(), gate);
}
