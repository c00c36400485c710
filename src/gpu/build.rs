//! A plan with a pipeline for each pass, in one form or another.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use index_vec::{IndexVec, index_vec};

use super::device::Gpu;
use super::fault::Fault;
use super::pipeline::compile;
use super::probe::ProbeBuffer;
use super::programs::{IsWanted, Priority, Program, Recipe, Variant};
use super::storage::BUFFER_USAGE;
use super::workarounds::Driver;
use crate::diagnostic::Diagnostic;
use crate::effect::{Pass, PassId, Plan, Raster};
use crate::shader::{self, Entry, Lift, Resource};

/// Which passes read their float literals from a buffer. A lifted pass needs no compile when they change, and a plain
/// one is faster. A driver folds constants in the plain one, so their last bits may differ.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Those whose lifted pipeline is at hand, and whose plain one is not.
    Soonest,
    Lifted(LiftedPasses),
}

/// Each at most once.
pub type LiftedPasses = BTreeSet<(PassId, Lift)>;

impl Form {
    pub const PLAIN: Self = Self::Lifted(BTreeSet::new());
}

#[derive(Clone)]
pub struct Build {
    pub plan: Arc<Plan>,
    pub gpu: Arc<Gpu>,
    pub lifted: LiftedPasses,
    /// None for a pass that runs no shader.
    passes: IndexVec<PassId, Option<Built>>,
}

#[derive(Clone)]
struct Built {
    program: Arc<Program>,
    /// Only supersampling asks for it.
    offset_program: OnceLock<Option<Arc<Program>>>,
    /// By stage: the literals or the probe's buffer, which is bound after all that the plan binds.
    added: Vec<Option<wgpu::Buffer>>,
}

/// A pass whose main stage is to be replaced by a probe.
pub struct Probed {
    pub pass: PassId,
    pub entry: Arc<Entry>,
    pub buffer: ProbeBuffer,
}

impl Build {
    /// Compiles what is not remembered. Gives `None` if `is_wanted` stops holding before that is done.
    pub fn new(
        gpu: &Arc<Gpu>,
        plan: &Arc<Plan>,
        form: &Form,
        is_wanted: IsWanted,
    ) -> Option<Result<Self, Diagnostic>> {
        let mut entries = plan.passes.iter().flat_map(|pass| &pass.stages).map(|stage| &stage.entry);
        if let Some(refusal) =
            entries.find_map(|entry| entry.software_refusal.clone()).filter(|_| gpu.is_software())
        {
            return Some(Err(refusal));
        }
        let recipes = shader_passes(plan).map(|(id, pass)| {
            let plain = plain(pass);
            let lifted = match form {
                Form::Soonest if gpu.programs.has(&plain) => None,
                Form::Soonest => Lift::BOTH
                    .into_iter()
                    .filter_map(|lift| lifted(pass, lift))
                    .find(|lifted| gpu.programs.has(lifted)),
                Form::Lifted(passes) => lift_of(passes, id).and_then(|lift| lifted(pass, lift)),
            };
            (id, lifted.unwrap_or(plain))
        });
        let empty = Self {
            plan: plan.clone(),
            gpu: gpu.clone(),
            lifted: BTreeSet::new(),
            passes: index_vec![None; plan.passes.len()],
        };
        empty.with(recipes.collect(), Priority::Awaited, is_wanted)
    }

    /// The same plan with no pass lifted, compiled in the background.
    pub fn plain(&self, is_wanted: IsWanted) -> Option<Self> {
        let recipes = self.lifted.iter().map(|&(id, _)| (id, plain(&self.plan.passes[id])));
        self.clone().with(recipes.collect(), Priority::Background, is_wanted)?.ok()
    }

    /// Compiles in the background a lifted form of each chosen pass, for the next edit to find. Gives that build if
    /// the driver leaves part of the work to its first run.
    pub fn prepare_lifted(
        &self,
        lift: Lift,
        is_chosen: impl Fn(&Pass) -> bool,
        is_wanted: IsWanted,
    ) -> Option<Self> {
        let mut build = self.clone();
        for (id, pass) in shader_passes(&self.plan)
            .filter(|(id, pass)| lift_of(&self.lifted, *id).is_none() && is_chosen(pass))
        {
            let Some(recipe) = lifted(pass, lift).filter(|_| is_wanted()) else { continue };
            // One that the GPU has no room for is simply never used.
            build = build.clone().with(vec![(id, recipe)], Priority::Background, is_wanted)?.unwrap_or(build);
        }
        let is_cold = |&(id, _): &(PassId, Lift)| !build.program(id).is_warm.load(Ordering::Relaxed);
        (self.gpu.is_software() && build.lifted.iter().any(is_cold)).then_some(build)
    }

    /// Whether the driver has left for its first run a compile that may take seconds.
    pub fn has_slow_first_run(&self) -> bool {
        let mut cold =
            shader_passes(&self.plan).filter(|(id, _)| !self.program(*id).is_warm.load(Ordering::Relaxed));
        self.gpu.is_software() && cold.any(|(_, pass)| pass.stages[0].entry.is_slow_in_software())
    }

    /// Notes that every pass has had its first run, or is about to, or never runs.
    pub fn mark_warm(&self) {
        self.passes.iter().flatten().for_each(|built| built.program.is_warm.store(true, Ordering::Relaxed));
    }

    /// Whether each pass runs as in `earlier`, or is lifted: that pipeline was at hand, so its code has run before.
    pub(super) fn differs_only_in_numbers(&self, earlier: &Self) -> bool {
        let program = |build: &Self, id: PassId| Some(Arc::as_ptr(&build.passes.get(id)?.as_ref()?.program));
        let is_known = |id| lift_of(&self.lifted, id).is_some() || program(self, id) == program(earlier, id);
        Arc::ptr_eq(&self.plan, &earlier.plan) || self.passes.indices().all(is_known)
    }

    pub fn probed(&self, probes: &[Probed]) -> Result<Self, Diagnostic> {
        let recipes = probes.iter().map(|Probed { pass, entry, .. }| {
            let mut recipe = Recipe { variant: Variant::Probe, ..plain(&self.plan.passes[*pass]) };
            recipe.entries[0] = entry.clone();
            (*pass, recipe)
        });
        let mut build =
            self.clone().with(recipes.collect(), Priority::Aside, &|| true).expect("it is always wanted")?;
        for Probed { pass, buffer, .. } in probes {
            build.passes[*pass].as_mut().expect("it was just built").added[0] = Some(buffer.buffer.clone());
        }
        Ok(build)
    }

    fn with(
        mut self,
        recipes: Vec<(PassId, Recipe)>,
        priority: Priority,
        is_wanted: IsWanted,
    ) -> Option<Result<Self, Diagnostic>> {
        let (ids, recipes): (Vec<_>, Vec<_>) = recipes.into_iter().unzip();
        let compile = |recipe: &Recipe| self.gpu.checked(|| Arc::new(compile(&self.gpu, recipe, false)));
        let programs = self.gpu.programs.compile(&recipes, priority, is_wanted, compile)?;
        for ((id, recipe), program) in ids.into_iter().zip(recipes).zip(programs) {
            let added =
                self.gpu.checked(|| recipe.entries.iter().map(|entry| literals(&self.gpu, entry)).collect());
            match program
                .and_then(|program| Ok(Built { program, offset_program: OnceLock::new(), added: added? }))
            {
                Ok(built) => self.passes[id] = Some(built),
                Err(fault) => return Some(Err(refusal(recipe.pass, &fault))),
            }
            self.lifted.retain(|&(other, _)| other != id);
            if let Variant::Lifted(lift) = recipe.variant {
                self.lifted.insert((id, lift));
            }
        }
        Some(Ok(self))
    }

    pub(super) fn program(&self, pass: PassId) -> &Program {
        &self.built(pass).program
    }

    /// The same, for drawing at an offset. Steps keep the plain one, since a driver may round the two differently.
    /// `None` for a pass that would then read the wrong pixels.
    pub(super) fn offset_program(&self, id: PassId, raster: &Raster) -> Option<&Program> {
        let pass = &self.plan.passes[id];
        let make = || {
            // Multisampled passes share their samples and their depth, so all of them must take the offset.
            let can_move = raster.multisample || !pass.stages[0].entry.numbers_pixel_from_corner();
            let recipe =
                lift_of(&self.lifted, id).and_then(|lift| lifted(pass, lift)).unwrap_or_else(|| plain(pass));
            can_move.then(|| Arc::new(compile(&self.gpu, &recipe, true)))
        };
        self.built(id).offset_program.get_or_init(make).as_deref()
    }

    pub(super) fn added(&self, pass: PassId, stage: usize) -> Option<&wgpu::Buffer> {
        self.built(pass).added[stage].as_ref()
    }

    fn built(&self, pass: PassId) -> &Built {
        self.passes[pass].as_ref().expect("a pass with a shader has a program")
    }
}

fn shader_passes(plan: &Plan) -> impl Iterator<Item = (PassId, &Pass)> {
    plan.passes.iter_enumerated().filter(|(_, pass)| !pass.stages.is_empty())
}

fn plain(pass: &Pass) -> Recipe<'_> {
    Recipe {
        pass,
        entries: pass.stages.iter().map(|stage| stage.entry.clone()).collect(),
        variant: Variant::Plain,
    }
}

fn lift_of(passes: &LiftedPasses, pass: PassId) -> Option<Lift> {
    passes.iter().find(|(id, _)| *id == pass).map(|&(_, lift)| lift)
}

/// `None` for a pass with no literals.
fn lifted(pass: &Pass, lift: Lift) -> Option<Recipe<'_>> {
    let mut recipe = plain(pass);
    for entry in recipe.entries.iter_mut().filter(|entry| !Arc::ptr_eq(entry, &shader::full_screen_vertex()))
    {
        if let Some(lifted) = entry.lifted(lift) {
            (*entry, recipe.variant) = (Arc::new(lifted), Variant::Lifted(lift));
        }
    }
    Some(recipe).filter(|recipe| recipe.variant != Variant::Plain)
}

fn literals(gpu: &Gpu, entry: &Entry) -> Option<wgpu::Buffer> {
    let Resource::Literals(bytes) = &entry.bindings.last()?.resource else { return None };
    let buffer = gpu.buffer("literals", bytes.len() as u64, wgpu::BufferUsages::UNIFORM | BUFFER_USAGE);
    gpu.queue.write_buffer(&buffer, 0, bytes);
    Some(buffer)
}

fn refusal(pass: &Pass, fault: &Fault) -> Diagnostic {
    let message = format!("the GPU cannot run the pass `{}`: {fault}", pass.name);
    let error = pass.stages[0].entry.location.error(&message);
    match Driver::remedy(&message) {
        Some(remedy) => error.note(remedy),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::shader::Compiler;

    #[test]
    fn a_superseded_build_compiles_nothing_more() {
        let files =
            HashMap::from([("a.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(); }")]);
        let plan = Arc::new(Plan::load("a.wgsl", &files, &Compiler::default(), 1).unwrap());
        let gpu = Gpu::open().unwrap();
        for (is_wanted, is_built, compiled) in [(false, false, 0), (true, true, 1), (false, true, 1)] {
            let build = Build::new(&gpu, &plan, &Form::Soonest, &|| is_wanted);
            assert_eq!((build.is_some_and(|build| build.is_ok()), gpu.compiled()), (is_built, compiled));
        }
    }
}
