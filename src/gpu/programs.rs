//! Pipelines, compiled in parallel and remembered by what they were made from.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::fault::Fault;
use crate::effect::{Pass, Raster, Work};
use crate::shader::{Entry, Lift};

/// Enough for each form of a few large effects. What a running effect holds stays alive regardless.
const REMEMBERED: usize = 192;
/// Drivers and naga's back ends recurse over a shader's nesting.
const COMPILER_STACK: usize = 64 << 20;

/// Asking reads several files, so it is done once.
static PROCESSORS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub struct Program {
    pub pipeline: Pipeline,
    pub layouts: Vec<wgpu::BindGroupLayout>,
    /// Whether it is known to have run, which is when a software driver does most of its compiling.
    pub is_warm: AtomicBool,
}

pub enum Pipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

type Key = (Vec<u64>, Option<Raster>);
type Compiled = Result<Arc<Program>, Fault>;

/// The least recently used first. An entry is empty while its compile runs, so that others wait for it.
#[derive(Default)]
pub struct Programs {
    known: Mutex<IndexMap<Key, Remembered>>,
    compiled: AtomicU64,
}

struct Remembered {
    /// The file and name of the pass that last wanted it, and as what.
    pass: (String, String, Variant),
    cell: Arc<OnceLock<Compiled>>,
}

/// What a pipeline is made from.
pub struct Recipe<'a> {
    pub pass: &'a Pass,
    /// By stage.
    pub entries: Vec<Arc<Entry>>,
    pub variant: Variant,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Plain,
    Lifted(Lift),
    Probe,
}

impl Variant {
    /// Enough for a run of undos or a pane of watches, and few enough that one pass neither fills the memory nor
    /// evicts the others.
    fn remembered_per_pass(self) -> usize {
        match self {
            Self::Plain | Self::Probe => 16,
            Self::Lifted(_) => 6,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    /// The picture waits for it.
    Awaited,
    /// Only a look inside does.
    Aside,
    /// Nobody does, so it takes one core.
    Background,
}

pub type IsWanted<'a> = &'a (dyn Fn() -> bool + Sync);

/// For any thread that compiles, which on a software driver is also any that draws.
pub fn compiler_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("compiler".into()).stack_size(COMPILER_STACK)
}

impl Programs {
    pub fn compiled(&self) -> u64 {
        self.compiled.load(Ordering::Relaxed)
    }

    /// Whether its pipeline is made, and works.
    pub fn has(&self, recipe: &Recipe) -> bool {
        self.known.lock().get(&recipe.key()).is_some_and(|known| matches!(known.cell.get(), Some(Ok(_))))
    }

    /// Compiles those that are not remembered. Gives `None` if `is_wanted` stops holding before that is done.
    pub fn compile(
        &self,
        recipes: &[Recipe],
        priority: Priority,
        is_wanted: IsWanted,
        compile: impl Fn(&Recipe) -> Compiled + Sync,
    ) -> Option<Vec<Compiled>> {
        let cells: Vec<_> = recipes.iter().map(|recipe| self.cell(recipe)).collect();
        let missing: Vec<_> = cells.iter().zip(recipes).filter(|(cell, _)| cell.get().is_none()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while is_wanted()
                && let Some((cell, recipe)) = missing.get(next.fetch_add(1, Ordering::Relaxed))
            {
                cell.get_or_init(|| {
                    self.compiled.fetch_add(u64::from(priority == Priority::Awaited), Ordering::Relaxed);
                    compile(recipe)
                });
            }
        };
        let threads = if priority == Priority::Background { 1 } else { *PROCESSORS };
        // Not on the shared pool, where a long compile would hold up the physics.
        std::thread::scope(|scope| {
            for _ in missing.iter().take(threads).take_while(|_| is_wanted()) {
                compiler_thread().spawn_scoped(scope, work).expect("the system can start a thread");
            }
        });
        cells.iter().map(|cell| cell.get().cloned()).collect()
    }

    fn cell(&self, recipe: &Recipe) -> Arc<OnceLock<Compiled>> {
        let (key, Recipe { pass, variant, .. }) = (recipe.key(), recipe);
        let mut known = self.known.lock();
        let cell = known.shift_remove(&key).map(|remembered| remembered.cell).unwrap_or_default();
        let owner = (pass.stages[0].entry.location.file.clone(), pass.name.clone(), *variant);
        let versions: Vec<usize> = (0..known.len()).filter(|&index| known[index].pass == owner).collect();
        known.insert(key, Remembered { pass: owner, cell: cell.clone() });
        if versions.len() >= variant.remembered_per_pass() {
            known.shift_remove_index(versions[0]);
        } else if known.len() > REMEMBERED {
            known.shift_remove_index(0);
        }
        cell
    }
}

impl Recipe<'_> {
    fn key(&self) -> Key {
        let raster = match &self.pass.work {
            Work::Draw { raster, .. } => Some(raster.clone()),
            _ => None,
        };
        (self.entries.iter().map(|entry| entry.key).collect(), raster)
    }
}
