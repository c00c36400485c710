//! The built-in effects as Metal and DirectX 12 would be given them, as far as that can be tried without either.

use std::collections::HashSet;

use bytes::Bytes;

use super::workarounds::Driver;
use crate::effect::Plan;
use crate::files::{FileError, Files};
use crate::project::Builtin;
use crate::shader::{Compiler, Entry, Lift};
use crate::translate::{Code, Language};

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

fn translated(entry: &Entry, driver: Driver) -> String {
    let language = if driver == Driver::DirectX { Language::Hlsl } else { Language::Msl };
    let code = Code::write(language, vec![driver.module(entry, &wgpu::Limits::default())], false);
    code.unwrap_or_else(|reason| panic!("{}: {reason}", entry.location)).with_head("")
}

#[test]
fn built_in_effects_translate_for_metal_and_directx_as_shipped_guarded_and_under_edit() {
    let (mut seen, mut guarded, mut lifted) = (HashSet::new(), 0, 0);
    for effect in Builtin::effects() {
        for files in [&Builtin as &dyn Files, &Copied] {
            let plan = Plan::load(&effect.path, files, &Compiler::default(), 50_000).unwrap();
            let entries = plan.passes.iter().flat_map(|pass| &pass.stages).map(|stage| &*stage.entry);
            for entry in entries.filter(|entry| seen.insert(entry.key)) {
                let copy = entry.lifted(Lift::All);
                lifted += usize::from(copy.is_some());
                for entry in copy.iter().chain([entry]) {
                    let [_, hlsl] = [Driver::Other, Driver::DirectX].map(|driver| translated(entry, driver));
                    assert!(!hlsl.contains("loop_guard.Interlocked"), "{}", entry.location);
                    guarded += hlsl.matches("globallycoherent RWByteAddressBuffer loop_guard").count();
                }
            }
        }
    }
    assert!(guarded > 0 && lifted > 0, "{guarded} entry points were guarded, and {lifted} lifted");
}
