//! An effect's images, decoded off the render thread. Each keeps its last good picture until the next is ready.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::effect::{ImageFile, Plan, ResourceKind};
use crate::gpu::Images;
use crate::params::Value;
use crate::picture::Picture;
use crate::scene::Host;

const MAX_FILE_BYTES: u64 = 256 << 20;

type Decoded = Arc<OnceLock<Result<Arc<Picture>, Diagnostic>>>;

#[derive(Default)]
pub struct Gallery {
    pub shown: Images,
    /// By resource name: the path that it should show, and that file's decoding.
    wanted: HashMap<String, (String, Decoded)>,
    loading: bool,
}

impl Gallery {
    /// Tells whether any picture changed.
    pub fn update(&mut self, plan: &Plan, values: &Value, host: &Host) -> bool {
        let mut changed = false;
        self.loading = false;
        self.wanted.retain(|name, _| plan.resources.iter().any(|resource| resource.name == *name));
        self.shown.retain(|name, _| self.wanted.contains_key(name));
        for resource in &plan.resources {
            let ResourceKind::Image { file, .. } = &resource.kind else { continue };
            let (path, blank) = match file {
                ImageFile::Path(path) => (path.as_str(), u8::MAX),
                ImageFile::Param(param) => match values.at(param.split('.')) {
                    Some(Value::Text(path)) => (&**path, u8::MAX),
                    _ => ("", u8::MAX),
                },
                ImageFile::Black => ("", 0),
            };
            let blank = || Arc::new(Picture { size: [1, 1], rgba: vec![blank, blank, blank, u8::MAX] });
            if self.wanted.get(&resource.name).is_none_or(|(known, _)| known != path) {
                let decoded = if path.is_empty() { Arc::new(Ok(blank()).into()) } else { decode(path, host) };
                self.wanted.insert(resource.name.clone(), (path.to_owned(), decoded));
            }
            let shown = self.shown.entry(resource.name.clone()).or_insert_with(blank);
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
        for (_, decoded) in self.wanted.values_mut().filter(|(known, _)| known == path) {
            *decoded = decode(path, host);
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

fn decode(path: &str, host: &Host) -> Decoded {
    let decoded = Decoded::default();
    let (path, host, result) = (path.to_owned(), host.clone(), decoded.clone());
    std::thread::spawn(move || {
        let file = host.files.read(&path, MAX_FILE_BYTES).map_err(|error| error.to_string());
        let picture = file.and_then(|file| Picture::decode(&file));
        let _ = result.set(picture.map(Arc::new).map_err(|reason| Location::of_file(&path).error(reason)));
        (host.wake)();
    });
    decoded
}
