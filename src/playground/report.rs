//! How things stand, for those who only look.

use std::sync::Arc;

use super::{Clock, Device, Error, Playground, VersionId};
use crate::diagnostic::Diagnostics;
use crate::effect::Plan;
use crate::gpu::{Build, Gpu};
use crate::params::Store;
use crate::project::{Config, EffectFile};

/// An effect as the lists show it.
pub struct Listing<'a> {
    pub file: &'a EffectFile,
    pub description: &'a str,
    /// From the project's root, the main one first.
    pub files: Vec<&'a str>,
}

impl Playground {
    pub fn active(&self) -> &str {
        self.layers.active()
    }

    /// The effects in the picture whose code has settled, each with the version that runs.
    pub fn running(&self) -> Vec<(String, VersionId, Arc<Build>)> {
        let running = |effect: &str| {
            let (version, build) =
                Some(&self.instances[effect]).filter(|instance| !instance.is_compiling())?.playable()?;
            version.is_proven.then(|| (effect.to_owned(), version.id, build.clone()))
        };
        self.shown().into_iter().rev().filter_map(running).collect()
    }

    /// What the active effect runs.
    pub fn plan(&self) -> Option<&Plan> {
        Some(&self.instances.get(self.active())?.running.as_ref()?.plan)
    }

    pub fn is_fading(&self) -> bool {
        self.layers.is_fading()
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// `None` while it is lost.
    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        if let Device::Open(gpu) = &self.device { Some(gpu) } else { None }
    }

    /// Grows whenever `effects`, `shown` or `diagnostics` may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn effects(&self) -> impl Iterator<Item = Listing<'_>> {
        self.instances.values().map(|instance| Listing {
            file: &instance.file,
            description: instance.newest().map_or("", |version| &version.plan.description),
            files: instance.files(),
        })
    }

    /// All that is wrong with the effects and with the config's values for them.
    pub fn diagnostics(&self) -> Diagnostics {
        let instances = self.instances.iter();
        let mut all: Diagnostics =
            instances.flat_map(|(name, instance)| instance.diagnostics(self.wanted.contains(name))).collect();
        all.extend(self.driver_warnings());
        all.extend(self.camera_warnings());
        all.extend(self.config_error.clone());
        for effect in self.config.params.keys() {
            let misfits = self.store.config_misfits(effect).iter();
            all.extend(misfits.map(|misfit| self.config.diagnose(effect, misfit)));
        }
        all
    }

    /// Why the picture stands still, though it should not.
    pub fn trouble(&self) -> Option<String> {
        if let Device::Lost { reason, .. } = &self.device {
            return Some(reason.clone());
        }
        self.shown().into_iter().find_map(|effect| {
            let instance = &self.instances[effect];
            let fault = instance
                .trouble
                .as_ref()
                .or(instance.errors.first().filter(|_| instance.newest().is_none()))?;
            Some(format!("`{effect}` cannot be drawn: {}: {}", fault.location, fault.message))
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Why an effect has no schema or no picture.
    pub fn why_not_running(&self, effect: &str) -> Error {
        match self.instances.get(effect) {
            None => Error::unknown_effect(effect, self.instances.keys().map(String::as_str)),
            Some(instance) => Error::not_running(effect, instance.diagnostics(true)),
        }
    }
}
