//! The built-in effects as Metal and DirectX 12 would be given them, as far as that can be tried without either.

use std::collections::HashSet;

use bytes::Bytes;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::workarounds::Driver;
use crate::effect::Plan;
use crate::files::{FileError, Files};
use crate::project::Builtin;
use crate::shader::{Compiler, Entry};

/// A user's copy of the built-in files, which has its loops guarded.
struct Copied;

impl Files for Copied {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        Builtin.read(path, limit)
    }

    fn is_pristine(&self, _: &str, _: &str) -> bool {
        false
    }
}

fn translated(entry: &Entry, driver: Driver) -> Result<String, Box<dyn std::error::Error>> {
    let module = driver.module(entry, &wgpu::Limits::default());
    let capabilities = Capabilities::default() | Capabilities::MEMORY_DECORATION_COHERENT;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
    if driver == Driver::DirectX {
        let mut text = String::new();
        hlsl::Writer::new(&mut text, &Default::default(), &Default::default()).write(&module, &info, None)?;
        return Ok(text);
    }
    // The version of macOS 11.
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (text, written) = msl::write_string(&module, &info, &options, &Default::default())?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

#[test]
fn built_in_effects_translate_for_metal_and_directx_as_shipped_guarded_and_under_edit() {
    let (mut seen, mut guarded, mut lifted) = (HashSet::new(), 0, 0);
    for effect in Builtin::effects() {
        for files in [&Builtin as &dyn Files, &Copied] {
            let plan = Plan::load(&effect.path, files, &Compiler::default(), 50_000).unwrap();
            let entries = plan.passes.iter().flat_map(|pass| &pass.stages).map(|stage| &*stage.entry);
            for entry in entries.filter(|entry| seen.insert(entry.key)) {
                let copy = entry.lifted();
                lifted += usize::from(copy.is_some());
                for entry in copy.iter().chain([entry]) {
                    let [_, hlsl] = [Driver::Other, Driver::DirectX].map(|driver| {
                        translated(entry, driver)
                            .unwrap_or_else(|error| panic!("{}: {error:?}", entry.location))
                    });
                    assert!(!hlsl.contains("loop_guard.Interlocked"), "{}", entry.location);
                    guarded += hlsl.matches("globallycoherent RWByteAddressBuffer loop_guard").count();
                }
            }
        }
    }
    assert!(guarded > 0 && lifted > 0, "{guarded} entry points were guarded, and {lifted} lifted");
}
