//! A triangle mesh, ready to draw or to cast rays at; `lib/mesh.wgsl` reads it.

use std::sync::Arc;

use serde_json::json;

use super::{Feed, Kind, Moment, Scene};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::Files;
use crate::params::Value;
pub use model::Model;

mod builtin;
mod formats;
mod model;
mod normals;
mod soup;
mod tree;

pub const MESH_PARAMETER: &str = "mesh";

pub const KIND: Kind = Kind {
    name: "mesh",
    params: include_str!("params.toml"),
    numbers: &["mesh_triangle_count", "mesh_node_count", "mesh_half_size", "mesh_radius", "mesh_closed"],
    buffers: &["mesh_corners", "mesh_nodes"],
    create: || Box::<Mesh>::default(),
    gesture: None,
};

/// The name of the mesh that an effect's values ask for, if it has this scene.
pub fn wanted_mesh(scenes: &[&Kind], values: &Value) -> Option<Arc<str>> {
    match values.at([MESH_PARAMETER]) {
        Some(Value::Text(name)) if scenes.iter().any(|scene| scene.name == KIND.name) => Some(name.clone()),
        _ => None,
    }
}

/// A built-in mesh or a file. A large one takes seconds.
pub fn load_mesh(name: &str, files: &dyn Files) -> Result<Model, Diagnostic> {
    if name.is_empty() {
        return Ok(Model::default());
    }
    let soup = builtin::named(name).map_or_else(|| formats::read(name, files), Ok)?;
    Model::new(name, soup).map_err(|cause| Location::of_file(name).error(cause))
}

impl Model {
    pub fn warning(&self) -> Option<Diagnostic> {
        let message =
            "the mesh is open, or some faces are flipped; where it leaks, cuts have no walls or cap";
        (!self.closed && !self.corners.is_empty()).then(|| Location::of_file(&self.name).warning(message))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.corners) + size_of_val(&*self.nodes)
    }
}

#[derive(Default)]
struct Mesh {
    fed: Option<Arc<Model>>,
}

impl Scene for Mesh {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        let is_new = |model: &&Arc<Model>| self.fed.as_ref().is_none_or(|fed| !Arc::ptr_eq(fed, model));
        let Some(model) = now.mesh.filter(is_new) else { return };
        feed.set_number("mesh_triangle_count", model.triangle_count() as f32);
        feed.set_number("mesh_node_count", model.nodes.len() as f32);
        feed.set_number("mesh_half_size", model.half_size.to_array());
        feed.set_number("mesh_radius", model.radius);
        feed.set_number("mesh_closed", f32::from(model.closed));
        feed.set_buffer("mesh_corners", model.corners.clone());
        feed.set_buffer("mesh_nodes", model.nodes.clone());
        self.fed = Some(model.clone());
    }

    fn status(&self) -> Option<serde_json::Value> {
        let model = self.fed.as_ref()?;
        Some(json!({
            "name": model.name,
            "triangles": model.triangle_count(),
            "closed": model.closed,
            "centre": model.centre.to_array(),
            "scale": model.scale,
        }))
    }
}
