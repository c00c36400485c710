//! Pipelines, compiled in parallel and remembered by what they were made from.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::device::{Fault, Gpu};
use super::storage::DEPTH_FORMAT;
use super::texture::{SAMPLES, texture_format, view_dimension};
use crate::effect::{Blend, Cull, Format, Pass, Raster, Work};
use crate::shader::{Binding, DispatchPart, Entry, Resource};

/// Enough for both forms of a few large effects. What a running effect holds stays alive regardless.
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
    Lifted,
    Probe,
}

impl Variant {
    /// Enough for a run of undos or a pane of watches, and few enough that one pass neither fills the memory nor
    /// evicts the others.
    fn remembered_per_pass(self) -> usize {
        match self {
            Self::Plain | Self::Probe => 16,
            Self::Lifted => 6,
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
        gpu: &Gpu,
        recipes: &[Recipe],
        priority: Priority,
        is_wanted: IsWanted,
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
                    gpu.checked(|| Arc::new(compile(gpu, recipe)))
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

fn compile(gpu: &Gpu, Recipe { pass, entries, .. }: &Recipe) -> Program {
    let device = &gpu.device;
    let label = Some(pass.name.as_str());
    let modules: Vec<_> = entries.iter().map(|entry| module(gpu, entry)).collect();
    let layouts: Vec<_> = entries.iter().map(|entry| layout(gpu, entry)).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
        immediate_size: if runs_in_parts(gpu, &entries[0]) { DispatchPart::BYTES } else { 0 },
    });
    let pipeline = match &pass.work {
        Work::Draw { raster, .. } => {
            let stages = [(&modules[1], None), (&modules[0], None)];
            let formats: Vec<_> = raster.formats.iter().map(|&format| texture_format(format)).collect();
            Pipeline::Render(render_pipeline(device, &pass.name, Some(&layout), stages, &formats, raster))
        }
        _ => Pipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module: &modules[0],
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })),
    };
    Program { pipeline, layouts, is_warm: AtomicBool::new(false) }
}

fn runs_in_parts(gpu: &Gpu, entry: &Entry) -> bool {
    gpu.has_watchdog && entry.stage == naga::ShaderStage::Compute
}

fn module(gpu: &Gpu, entry: &Entry) -> wgpu::ShaderModule {
    let mut module = gpu.driver.module(entry, &gpu.device.limits());
    if runs_in_parts(gpu, entry) {
        DispatchPart::install(&mut module);
    }
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: this drops only wgpu's own counter in each loop, which is sound where every loop ends. An entry's
    // loops are proven to, are built in, or carry our guard.
    unsafe {
        gpu.device.create_shader_module_trusted(
            wgpu::ShaderModuleDescriptor { label: Some(&entry.name), source },
            checks,
        )
    }
}

fn layout(gpu: &Gpu, entry: &Entry) -> wgpu::BindGroupLayout {
    let visibility = match entry.stage {
        naga::ShaderStage::Vertex => wgpu::ShaderStages::VERTEX,
        naga::ShaderStage::Fragment => wgpu::ShaderStages::FRAGMENT,
        _ => wgpu::ShaderStages::COMPUTE,
    };
    let entries = (0..).zip(&entry.bindings);
    let entries = entries.map(|(binding, bound)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: binding_type(bound, gpu.driver.stores_uniforms(entry, &gpu.device.limits())),
        count: None,
    });
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(&entry.name),
        entries: &entries.collect::<Vec<_>>(),
    })
}

fn binding_type(binding: &Binding, stores_uniforms: bool) -> wgpu::BindingType {
    use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureSampleType};
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    match binding.resource {
        Resource::Uniform { .. } | Resource::Literals(_) if stores_uniforms => {
            buffer(BufferBindingType::Storage { read_only: true })
        }
        Resource::Uniform { .. } | Resource::Literals(_) => buffer(BufferBindingType::Uniform),
        Resource::Storage { writable, .. } => buffer(BufferBindingType::Storage { read_only: !writable }),
        Resource::Guard | Resource::Probe => buffer(BufferBindingType::Storage { read_only: false }),
        Resource::Sampler { .. } => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        Resource::Texture { kind, dimension, sampled } => {
            let sample_type = match kind {
                naga::ScalarKind::Uint => TextureSampleType::Uint,
                naga::ScalarKind::Sint => TextureSampleType::Sint,
                _ => TextureSampleType::Float { filterable: sampled },
            };
            BindingType::Texture {
                sample_type,
                view_dimension: view_dimension(dimension),
                multisampled: false,
            }
        }
        Resource::StorageTexture { format, dimension, access } => {
            let access = match access {
                _ if access.contains(naga::StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                naga::StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                naga::StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                _ => StorageTextureAccess::ReadWrite,
            };
            let format = Format::of_storage(format).expect("it was matched with a target's format");
            BindingType::StorageTexture {
                access,
                format: texture_format(format),
                view_dimension: view_dimension(dimension),
            }
        }
    }
}

/// `stages` is the vertex stage and the fragment stage, each with its entry point where the module has several.
pub fn render_pipeline(
    device: &wgpu::Device,
    label: &str,
    layout: Option<&wgpu::PipelineLayout>,
    [vertex, fragment]: [(&wgpu::ShaderModule, Option<&str>); 2],
    formats: &[wgpu::TextureFormat],
    raster: &Raster,
) -> wgpu::RenderPipeline {
    let target = |&format| {
        Some(wgpu::ColorTargetState {
            format,
            blend: blend(raster.blend),
            write_mask: wgpu::ColorWrites::ALL,
        })
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: vertex.1,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment.0,
            entry_point: fragment.1,
            compilation_options: Default::default(),
            targets: &formats.iter().map(target).collect::<Vec<_>>(),
        }),
        primitive: wgpu::PrimitiveState {
            topology: match raster.strip {
                true => wgpu::PrimitiveTopology::TriangleStrip,
                false => wgpu::PrimitiveTopology::TriangleList,
            },
            cull_mode: match raster.cull {
                Cull::None => None,
                Cull::Back => Some(wgpu::Face::Back),
                Cull::Front => Some(wgpu::Face::Front),
            },
            ..Default::default()
        },
        depth_stencil: raster.depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: if raster.multisample { SAMPLES } else { 1 },
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

fn blend(blend: Blend) -> Option<wgpu::BlendState> {
    let combine = |operation| {
        let part = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation,
        };
        wgpu::BlendState { color: part, alpha: part }
    };
    match blend {
        Blend::None => None,
        Blend::Alpha => Some(wgpu::BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => Some(combine(wgpu::BlendOperation::Add)),
        Blend::Max => Some(combine(wgpu::BlendOperation::Max)),
    }
}
