//! Metal's shading language.

use naga::back::msl::{BindSamplerTarget, BindTarget, EntryPointResources, Options, write_string};

use super::slots::{Class, Slot};
use super::stage::{BOUNDS_CHECKS, Refusal, Stage, Written};

/// That of macOS 11.
const VERSION: (u8, u8) = (2, 3);

/// The last of Metal's buffer slots.
const SIZES_SLOT: u8 = 30;

pub fn write(Stage { module, info, slots, .. }: &Stage) -> Result<Written, Refusal> {
    let resources = EntryPointResources {
        resources: slots.iter().map(|slot| (slot.binding, target(slot))).collect(),
        sizes_buffer: Some(SIZES_SLOT),
        ..EntryPointResources::default()
    };
    let options = Options {
        lang_version: VERSION,
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: BOUNDS_CHECKS,
        force_loop_bounding: false,
        ..Options::default()
    };
    let (text, mut written) = write_string(module, info, &options, &Default::default())?;

    let globals = module.global_variables.iter().map(|(_, global)| global);
    let open =
        globals.filter(|global| module.types[global.ty].inner.needs_host_buffer_byte_size(&module.types));
    let open: Vec<_> =
        open.map(|global| format!("`{}`", global.name.as_deref().unwrap_or_default())).collect();
    let sizes =
        format!("[[buffer({SIZES_SLOT})]] takes the size in bytes, as a uint, of {}.", open.join(", then "));
    let notes = if open.is_empty() { Vec::new() } else { vec![sizes] };
    Ok(Written { text, entry: written.entry_point_names.remove(0)?, notes })
}

fn target(&Slot { class, number, .. }: &Slot) -> BindTarget {
    let mutable = matches!(class, Class::Buffer { writable: true } | Class::StorageTexture);
    let target = BindTarget { mutable, ..BindTarget::default() };
    match class {
        Class::Uniform | Class::Buffer { .. } => BindTarget { buffer: Some(number), ..target },
        Class::Texture | Class::StorageTexture => BindTarget { texture: Some(number), ..target },
        Class::Sampler => BindTarget { sampler: Some(BindSamplerTarget::Resource(number)), ..target },
    }
}
