//! An effect's images, decoded off the render thread. Each keeps its last good picture until the next is ready.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::effect::Plan;
use crate::gpu::Images;
use crate::params::Value;
use crate::scene::Host;
use crate::texture::{Image, Request, Source};

type Decoded = Arc<OnceLock<Result<Arc<Image>, Diagnostic>>>;

#[derive(Default)]
pub struct Gallery {
    pub shown: Images,
    /// By resource name: what it should show, and the decoding of that.
    wanted: HashMap<String, (Request, Decoded)>,
    loading: bool,
}

impl Gallery {
    /// Tells whether any picture changed.
    pub fn update(&mut self, plan: &Plan, values: &Value, host: &Host) -> bool {
        let mut changed = false;
        self.loading = false;
        self.wanted.retain(|name, _| plan.resources.iter().any(|resource| resource.name == *name));
        self.shown.retain(|name, _| self.wanted.contains_key(name));
        for (resource, request) in plan.images(values) {
            if self.wanted.get(&resource.name).is_none_or(|(known, _)| *known != request) {
                self.wanted.insert(resource.name.clone(), (request.clone(), decode(&request, host)));
            }
            let shown = self.shown.entry(resource.name.clone()).or_insert_with(|| Arc::new(request.blank()));
            if shown.dimension != request.dimension {
                *shown = Arc::new(request.blank());
            }
            match self.wanted[&resource.name].1.get() {
                Some(Ok(picture)) if !Arc::ptr_eq(picture, shown) => {
                    (*shown, changed) = (picture.clone(), true)
                }
                Some(_) => {}
                None => self.loading = true,
            }
        }
        changed
    }

    pub fn file_changed(&mut self, path: &str, host: &Host) {
        let source = Source::Path(path.to_owned());
        for (request, decoded) in self.wanted.values_mut().filter(|(known, _)| known.source == source) {
            *decoded = decode(request, host);
        }
    }

    /// As of the last `update`.
    pub fn is_loading(&self) -> bool {
        self.loading
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.wanted.values().filter_map(|(_, decoded)| decoded.get()?.clone().err()).collect()
    }
}

fn decode(request: &Request, host: &Host) -> Decoded {
    if !request.source.is_still() {
        return Arc::new(Ok(Arc::new(request.blank())).into());
    }
    let decoded = Decoded::default();
    let (request, host, result) = (request.clone(), host.clone(), decoded.clone());
    std::thread::spawn(move || {
        let file = Location::of_file(&request.source.to_string());
        let _ = result.set(request.load(&*host.files).map(Arc::new).map_err(|reason| file.error(reason)));
        (host.wake)();
    });
    decoded
}
