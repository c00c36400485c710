//! A triangle mesh, ready to draw or to cast rays at; `lib/mesh.wgsl` reads it.

use std::sync::Arc;

use serde_json::json;

use super::{Feed, Kind, Moment, Scene};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;
use crate::params::Value;
pub use columns::Side;
pub use formats::ENDINGS as MESH_ENDINGS;
pub use model::Model;
use stance::Stance;

mod builtin;
mod columns;
mod formats;
mod model;
mod normals;
mod paint;
mod soup;
mod stance;
mod tree;

pub const MESH_PARAMETER: &str = "mesh";
const PARAMETERS: [&str; 3] = [MESH_PARAMETER, "up", "rotation"];

pub const KIND: Kind = Kind {
    name: "mesh",
    params: include_str!("params.toml"),
    numbers: &[
        "mesh_triangle_count",
        "mesh_node_count",
        "mesh_half_size",
        "mesh_radius",
        "mesh_closed",
        "mesh_painted",
    ],
    buffers: &["mesh_corners", "mesh_nodes", "mesh_paints", "mesh_textures", "mesh_texels"],
    create: || Box::<Mesh>::default(),
    gesture: None,
};

/// All that decides a `Model`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshRequest {
    /// A built-in mesh or a file.
    pub name: Arc<str>,
    pub stance: Stance,
}

/// Those that `wanted_mesh` reads, if an effect has this scene.
pub fn mesh_parameters(scenes: &[&Kind]) -> &'static [&'static str] {
    if scenes.iter().any(|scene| scene.name == KIND.name) { &PARAMETERS } else { &[] }
}

/// The mesh that an effect's values ask for, if it has this scene.
pub fn wanted_mesh(scenes: &[&Kind], values: &Value) -> Option<MeshRequest> {
    let [name, up, rotation] = <[&str; 3]>::try_from(mesh_parameters(scenes)).ok()?.map(|name| values.at([name]));
    let Value::Text(name) = name? else { return None };
    Some(MeshRequest { name: name.clone(), stance: Stance { up: up?.parse()?, rotation: rotation?.parse()? } })
}

/// A large mesh takes seconds.
pub fn load_mesh(MeshRequest { name, stance }: &MeshRequest, files: &dyn Files) -> Result<Model, Diagnostic> {
    if name.is_empty() {
        return Ok(Model::default());
    }
    let mut soup = builtin::named(name).map_or_else(|| formats::read(name, files), Ok)?;
    stance.apply(&mut soup);
    Model::new(name, soup).map_err(|cause| Location::of_file(name).error(cause))
}

impl Model {
    pub fn warnings(&self) -> Diagnostics {
        let open = "the mesh is open, or some faces are flipped; where it leaks, cuts have no walls or cap";
        let open = (!self.closed && !self.corners.is_empty()).then_some(open);
        let messages = self.unpainted.as_deref().into_iter().chain(open);
        messages.map(|message| Location::of_file(&self.name).warning(message)).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.corners)
            + size_of_val(&*self.nodes)
            + size_of_val(&*self.paints)
            + size_of_val(&*self.texels)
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
        feed.set_number("mesh_painted", f32::from(model.painted));
        feed.set_buffer("mesh_corners", model.corners.clone());
        feed.set_buffer("mesh_nodes", model.nodes.clone());
        feed.set_buffer("mesh_paints", model.paints.clone());
        feed.set_buffer("mesh_textures", model.textures.clone());
        feed.set_buffer("mesh_texels", model.texels.clone());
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
