//! A triangle mesh, ready to draw or to cast rays at; `lib/mesh.wgsl` reads it.

use std::sync::Arc;

use serde_json::json;

use super::model::{MeshRequest, Model, Orientation};
use super::{Feed, Moment, Scene, SceneKind};
use crate::params::Value;

pub const MESH_PARAMETER: &str = "mesh";
const PARAMETERS: [&str; 3] = [MESH_PARAMETER, "up", "rotation"];

pub const KIND: SceneKind = SceneKind {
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
    create: || Box::<MeshScene>::default(),
    gesture: None,
};

/// Those that `wanted_mesh` reads, if an effect has this scene.
pub fn mesh_parameters(scenes: &[&SceneKind]) -> &'static [&'static str] {
    if scenes.iter().any(|scene| scene.name == KIND.name) { &PARAMETERS } else { &[] }
}

/// The mesh that an effect's values ask for, if it has this scene.
pub fn wanted_mesh(scenes: &[&SceneKind], values: &Value) -> Option<MeshRequest> {
    let [name, up, rotation] =
        <[&str; 3]>::try_from(mesh_parameters(scenes)).ok()?.map(|name| values.at([name]));
    let Value::Text(name) = name? else { return None };
    Some(MeshRequest {
        name: name.clone(),
        orientation: Orientation { up: up?.parse()?, rotation: rotation?.parse()? },
    })
}

#[derive(Default)]
struct MeshScene {
    fed: Option<Arc<Model>>,
}

impl Scene for MeshScene {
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
