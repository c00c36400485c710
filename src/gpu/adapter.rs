//! Which of the machine's GPUs is used, at the start and after a loss.

use pollster::block_on;
use wgpu::{Adapter, AdapterInfo, DeviceType, Instance};

pub fn instance() -> Instance {
    Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// The fastest, of those that can draw to `surface` if there is one.
pub fn best(instance: &Instance, compatible_surface: Option<&wgpu::Surface>) -> Result<Adapter, String> {
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
    block_on(instance.request_adapter(&options)).map_err(|_| {
        "no GPU driver was found: Cutwater needs Vulkan, Metal or DirectX 12. On Debian or Ubuntu, the packages \
         libvulkan1 and mesa-vulkan-drivers bring one that works even without a GPU"
            .into()
    })
}

/// What to open in place of a lost GPU. It holds nothing of that one, which must be dropped first: while a removed
/// device is held, DirectX 12 offers only its software driver.
#[derive(Clone)]
pub struct Successor {
    pub(super) wanted: AdapterInfo,
    /// Differs only where this one cannot draw to the window.
    pub(super) replaced: AdapterInfo,
}

impl Successor {
    pub(super) fn is_handover(&self) -> bool {
        self.wanted != self.replaced
    }

    /// Why a GPU is being opened, for the log.
    pub fn reason(&self) -> String {
        if self.is_handover() {
            format!("{} cannot draw to the window, so {} takes over", self.replaced.name, self.wanted.name)
        } else {
            "the GPU was lost; opening it again".to_owned()
        }
    }

    /// The wanted GPU, or else another. It fails, to be tried again, rather than go from a GPU to a software driver.
    pub(super) fn adapter(&self, instance: &Instance) -> Result<Adapter, String> {
        let all = block_on(instance.enumerate_adapters(self.wanted.backend.into()));
        let wanted = all.into_iter().find(|adapter| adapter.get_info().name == self.wanted.name);
        let adapter = wanted.map_or_else(|| best(instance, None), Ok)?;
        if !self.accepts(&adapter) {
            return Err(format!(
                "{} has not come back, and only a software driver is left",
                self.wanted.name
            ));
        }
        Ok(adapter)
    }

    pub(super) fn accepts(&self, adapter: &Adapter) -> bool {
        adapter.get_info().device_type != DeviceType::Cpu || self.wanted.device_type == DeviceType::Cpu
    }
}
