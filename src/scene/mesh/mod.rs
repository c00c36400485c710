//! A triangle mesh, ready to draw or to cast rays at; `lib/mesh.wgsl` reads it.
//!
//! Loading runs on a thread of its own, and the last good mesh stays until a new one is whole.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use serde_json::json;

use super::{Feed, Host, Kind, Moment, Scene};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Recorder;
use crate::params::Value;
use model::Model;

mod builtin;
mod formats;
mod model;
mod normals;
mod soup;
mod tree;

pub const KIND: Kind = Kind {
    name: "mesh",
    params: include_str!("params.toml"),
    numbers: &["mesh_triangle_count", "mesh_node_count", "mesh_half_size", "mesh_radius", "mesh_closed"],
    buffers: &["mesh_corners", "mesh_nodes"],
    create: |host| Box::new(Mesh::new(host)),
};

struct Mesh {
    host: Host,
    /// The `mesh` parameter, once seen.
    wanted: Option<Arc<str>>,
    /// Set while a load is owed. It starts when the running one ends, so a burst of saves costs two loads.
    stale: bool,
    running: Option<mpsc::Receiver<Result<Model, Diagnostic>>>,
    /// Every file that the latest load has asked for.
    sources: Arc<Recorder>,
    shown: Model,
    problem: Option<Diagnostic>,
}

impl Mesh {
    fn new(host: Host) -> Self {
        let sources = Arc::new(Recorder::new(host.files.clone()));
        Self {
            host,
            wanted: None,
            stale: false,
            running: None,
            sources,
            shown: Model::default(),
            problem: None,
        }
    }

    fn start_loading(&mut self, name: Arc<str>) {
        self.sources = Arc::new(Recorder::new(self.host.files.clone()));
        let (sources, wake) = (self.sources.clone(), self.host.wake.clone());
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            // The readers of other people's formats trust their input more than they should.
            let loaded = catch_unwind(AssertUnwindSafe(|| load(&name, &sources)));
            let damaged = |_| Err(Location::of_file(&name).error("the file is damaged"));
            if sender.send(loaded.unwrap_or_else(damaged)).is_ok() {
                wake();
            }
        });
        self.running = Some(receiver);
    }

    fn show(&mut self, loaded: Result<Model, Diagnostic>, feed: &mut Feed) {
        match loaded {
            Ok(model) => {
                self.problem = (!model.closed && !model.corners.is_empty()).then(|| {
                    Location::of_file(&model.name).warning(
                        "the mesh is open, or some faces are flipped; where it leaks, cuts have no walls or cap",
                    )
                });
                self.shown = model;
                self.feed(feed);
            }
            Err(error) => self.problem = Some(error),
        }
    }

    fn feed(&self, feed: &mut Feed) {
        let model = &self.shown;
        feed.set_number("mesh_triangle_count", model.triangle_count() as f32);
        feed.set_number("mesh_node_count", model.nodes.len() as f32);
        feed.set_number("mesh_half_size", model.half_size.to_array());
        feed.set_number("mesh_radius", model.radius);
        feed.set_number("mesh_closed", f32::from(model.closed));
        feed.set_buffer("mesh_corners", model.corners.clone());
        feed.set_buffer("mesh_nodes", model.nodes.clone());
    }
}

fn load(name: &str, sources: &Recorder) -> Result<Model, Diagnostic> {
    if name.is_empty() {
        return Ok(Model::default());
    }
    let soup = builtin::named(name).map_or_else(|| formats::read(name, sources), Ok)?;
    Model::new(name, soup).map_err(|cause| Location::of_file(name).error(cause))
}

impl Scene for Mesh {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        let Some(Value::Text(name)) = now.values.at(["mesh"]) else { return };
        if self.wanted.is_none() {
            self.feed(feed);
        }
        self.stale |= self.wanted.replace(name.clone()).as_ref() != Some(name);

        if let Some(loaded) = self.running.as_ref().and_then(|running| running.try_recv().ok()) {
            self.running = None;
            if !self.stale {
                self.show(loaded, feed);
            }
        }
        if self.stale && self.running.is_none() {
            self.stale = false;
            self.start_loading(name.clone());
        }
    }

    fn file_changed(&mut self, path: &str) {
        self.stale |= !self.sources.touched_by(&[path.to_owned()]).is_empty();
    }

    fn is_loading(&self) -> bool {
        self.stale || self.running.is_some()
    }

    fn diagnostics(&self) -> Diagnostics {
        self.problem.iter().cloned().collect()
    }

    fn status(&self) -> Option<serde_json::Value> {
        let model = &self.shown;
        Some(json!({
            "name": model.name,
            "triangles": model.triangle_count(),
            "closed": model.closed,
            "centre": model.centre.to_array(),
            "scale": model.scale,
            "loading": self.is_loading(),
        }))
    }
}
