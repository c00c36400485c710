//! What an effect needs from the CPU. A scene follows the parameters and feeds shaders named numbers and buffers.

mod balls;
mod bodies;
mod camera;
mod cavity;
mod feed;
mod kind;
mod mesh;
mod model;
mod moment;
mod motion;
mod physics;
mod slosh;
mod tilt;

pub use feed::{Feed, VIEW};
pub use kind::{Scene, SceneKind};
pub use mesh::{MESH_PARAMETER, mesh_parameters, wanted_mesh};
pub use model::{MESH_ENDINGS, MeshRequest, Model, load_mesh};
pub use moment::{Gesture, Moment, Pointer, STEP};

/// Every scene that a manifest can ask for.
pub const KINDS: &[&SceneKind] =
    &[&balls::KIND, &bodies::KIND, &camera::KIND, &cavity::KIND, &mesh::KIND, &slosh::KIND, &tilt::KIND];
