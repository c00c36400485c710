//! The open device, and how its failures are caught.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pollster::block_on;

use super::adapter::{self, Successor};
use super::blit::Blitter;
use super::fault::Fault;
use super::programs::Programs;
use super::workarounds::Driver;
use crate::shader::IMMEDIATE_BYTES;

/// With this variable set, the device has only what every GPU has: wgpu's default limits and no optional feature.
/// Slow work is then cut into tiles on a software driver too.
const PORTABLE: &str = "CUTWATER_PORTABLE";

/// Used where the adapter has them. The built-in effects need none.
const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY
    .union(wgpu::Features::FLOAT32_FILTERABLE)
    .union(wgpu::Features::FLOAT32_BLENDABLE)
    .union(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(wgpu::Features::VERTEX_WRITABLE_STORAGE)
    .union(wgpu::Features::SHADER_F16)
    .union(wgpu::Features::SUBGROUP);

/// Far enough below any watchdog's patience for a picture that grows slower to be noticed in time.
pub const SLOW: Duration = Duration::from_millis(250);

pub struct Gpu {
    pub(super) instance: wgpu::Instance,
    pub(super) adapter: wgpu::Adapter,
    pub(super) driver: Driver,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// Held to submit. Configuring a surface holds it too, as that fails unless the queue stays idle.
    pub(super) submitting: Mutex<()>,
    pub(super) programs: Programs,
    pub(super) blitter: Blitter,
    /// Buffers that read-backs have finished with, the latest first.
    pub(super) staging: Mutex<Vec<wgpu::Buffer>>,
    /// Whether long submissions are to be avoided.
    pub(super) has_watchdog: bool,
    slow_waits: AtomicU32,
    lost: Arc<AtomicBool>,
    successor: Mutex<Successor>,
}

impl Gpu {
    pub fn open() -> Result<Arc<Self>, String> {
        let instance = adapter::instance();
        let adapter = adapter::best(&instance, None)?;
        Self::on(instance, adapter)
    }

    fn on(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Arc<Self>, String> {
        let info = adapter.get_info();
        let driver = Driver::of(&info);
        let mut descriptor = wgpu::DeviceDescriptor { label: Some("cutwater"), ..Default::default() };
        let is_portable = std::env::var_os(PORTABLE).is_some();
        if !is_portable {
            descriptor.required_features = adapter.features() & OPTIONAL_FEATURES;
            descriptor.required_limits = adapter.limits();
        }
        // Vulkan, Metal and DirectX 12 always have immediates.
        descriptor.required_features |= driver.features() | wgpu::Features::IMMEDIATES;
        descriptor.required_limits.max_immediate_size = IMMEDIATE_BYTES;
        let has_watchdog = is_portable || info.device_type != wgpu::DeviceType::Cpu;
        let (device, queue) = block_on(adapter.request_device(&descriptor))
            .map_err(|error| format!("cannot open {}: {error}", info.name))?;

        let lost = Arc::new(AtomicBool::new(false));
        let flag = lost.clone();
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        device.on_uncaptured_error(Arc::new(|error| tracing::error!("{}", reason(&error))));
        Ok(Arc::new(Self {
            instance,
            adapter,
            driver,
            blitter: Blitter::new(device.clone()),
            device,
            queue,
            submitting: Mutex::default(),
            programs: Programs::default(),
            staging: Mutex::default(),
            has_watchdog,
            slow_waits: AtomicU32::default(),
            lost,
            successor: Mutex::new(Successor { wanted: info.clone(), replaced: info }),
        }))
    }

    pub fn successor(&self) -> Successor {
        self.successor.lock().clone()
    }

    /// If this GPU cannot draw to `surface` and another can, as on some laptops with two, counts as lost in its favour.
    pub(super) fn give_way_for(&self, surface: &wgpu::Surface) {
        let mut successor = self.successor.lock();
        if !self.is_lost()
            && !self.adapter.is_surface_supported(surface)
            && let Ok(other) = adapter::best(&self.instance, Some(surface))
            && successor.accepts(&other)
        {
            successor.wanted = other.get_info();
            self.lost.store(true, Ordering::Relaxed);
        }
    }

    /// Whether it counts as lost only because another is to take over.
    pub fn has_given_way(&self) -> bool {
        self.successor().is_handover()
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// The size of the largest buffer that a shader can bind.
    pub fn max_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// How many pipelines a picture has had to wait for.
    pub fn compiled(&self) -> u64 {
        self.programs.compiled()
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Runs `work`, and turns whatever wgpu reports or panics with meanwhile into a fault.
    pub(super) fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, Fault> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [OutOfMemory, Internal, Validation].map(|filter| self.device.push_error_scope(filter));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let mut errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        match (outcome, errors.pop()) {
            _ if self.is_lost() => Err(Fault::Lost),
            (_, Some(error)) => Err(Fault::Refused(reason(&error))),
            (Err(_), None) => Err(Fault::Refused("the GPU library failed on it".into())),
            (Ok(value), None) => Ok(value),
        }
    }

    pub(super) fn submit(
        &self,
        label: &str,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<wgpu::SubmissionIndex, Fault> {
        let submitted = self.checked(|| {
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
            record(&mut encoder);
            let commands = encoder.finish();
            let _turn = self.submitting.lock();
            self.queue.submit([commands])
        });
        submitted?.ok_or(Fault::Lost)
    }

    /// Waits for all that was submitted.
    pub fn finish(&self) -> Result<(), Fault> {
        self.wait(None)
    }

    /// Waits for a submission, or for all so far.
    pub(super) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Fault> {
        let poll = || self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        let start = Instant::now();
        let polled = catch_unwind(AssertUnwindSafe(poll));
        self.slow_waits.fetch_add((start.elapsed() > SLOW).into(), Ordering::Relaxed);
        match polled {
            Ok(Ok(_)) if !self.is_lost() => Ok(()),
            Ok(Err(error)) if !self.is_lost() => Err(Fault::Refused(error.to_string())),
            _ => {
                self.lost.store(true, Ordering::Relaxed);
                Err(Fault::Lost)
            }
        }
    }

    /// How often any thread has waited long for it.
    pub(super) fn slow_waits(&self) -> u32 {
        self.slow_waits.load(Ordering::Relaxed)
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}

impl Successor {
    pub fn open(&self) -> Result<Arc<Gpu>, String> {
        let instance = adapter::instance();
        let adapter = self.adapter(&instance)?;
        Gpu::on(instance, adapter)
    }
}

/// The causes of an error on one line, without the outer ones that only say which call it was.
fn reason(error: &wgpu::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string);
    let causes: Vec<_> = causes.filter(|cause| !cause.starts_with("In ")).collect();
    let text = if causes.is_empty() { error.to_string() } else { causes.join(": ") };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use wgpu::{AdapterInfo, DeviceType};

    use super::*;

    #[test]
    fn a_gpu_comes_back_as_itself_and_never_as_a_software_driver() {
        let gpu = Gpu::open().unwrap();
        assert_eq!(gpu.successor().open().unwrap().name(), gpu.name());

        let gone = AdapterInfo {
            name: "Gone".into(),
            device_type: DeviceType::DiscreteGpu,
            ..gpu.successor().wanted
        };
        assert_eq!(Successor { wanted: gone.clone(), replaced: gone }.open().is_err(), gpu.is_software());
    }

    #[test]
    fn a_handover_is_not_called_a_loss() {
        let gpu = Gpu::open().unwrap();
        let mut successor = gpu.successor();
        assert_eq!(successor.reason(), "the GPU was lost; opening it again");
        successor.wanted.name = "Other".into();
        assert_eq!(
            successor.reason(),
            format!("{} cannot draw to the window, so Other takes over", gpu.name())
        );
    }
}
