//! Where a glTF puts its meshes while no animation plays: nodes, instances, joints and morph weights.

use glam::{DMat4, DQuat, DVec3, Mat4};
use gltf::{Mesh, Node, Skin};

use super::document::GltfFile;

/// One node's use of a mesh.
pub struct Pose<'a> {
    pub mesh: Mesh<'a>,
    /// From the mesh to the world, once for each copy.
    pub instances: Vec<DMat4>,
    /// From the mesh to the world by each joint. They place a skinned vertex alone, without its node.
    pub joints: Vec<DMat4>,
    /// How much of each morph target is added.
    pub weights: &'a [f32],
}

/// Those of the default scene, or else of the first that has anything in it, or else of all that the file has.
pub fn poses<'a>(file: &'a GltfFile) -> Result<Vec<Pose<'a>>, String> {
    let document = &file.document;
    let Hierarchy { roots, world } = Hierarchy::of(file)?;
    let scene = document.default_scene().or_else(|| document.scenes().find(|scene| scene.nodes().len() > 0));
    let mut waiting = scene.map_or(roots, |scene| scene.nodes().collect());
    let (mut poses, mut seen) = (Vec::new(), vec![false; world.len()]);
    while let Some(node) = waiting.pop() {
        let is_hidden = node.extension_value("KHR_node_visibility").is_some_and(|it| it["visible"] == false);
        if std::mem::replace(&mut seen[node.index()], true) || is_hidden {
            continue;
        }
        waiting.extend(node.children());
        let Some(mesh) = node.mesh() else { continue };
        poses.push(Pose {
            instances: instances(file, &node)?.into_iter().map(|copy| world[node.index()] * copy).collect(),
            joints: node.skin().map_or(Ok(Vec::new()), |skin| joints(file, &skin, &world))?,
            weights: node.weights().or(mesh.weights()).unwrap_or_default(),
            mesh,
        });
    }
    if document.nodes().len() == 0 {
        let unplaced =
            |mesh| Pose { mesh, instances: vec![DMat4::IDENTITY], joints: Vec::new(), weights: &[] };
        poses.extend(document.meshes().map(unplaced));
    }
    Ok(poses)
}

/// Every node, since a joint need not be in the scene.
struct Hierarchy<'a> {
    roots: Vec<Node<'a>>,
    /// From each node to the world.
    world: Vec<DMat4>,
}

impl<'a> Hierarchy<'a> {
    fn of(file: &'a GltfFile) -> Result<Self, String> {
        let nodes = || file.document.nodes();
        let tangled = |index| format!("node {index} has two parents, or is its own ancestor");
        let mut has_parent = vec![false; nodes().len()];
        for child in nodes().flat_map(|node| node.children()) {
            if std::mem::replace(&mut has_parent[child.index()], true) {
                return Err(tangled(child.index()));
            }
        }
        let roots: Vec<_> = nodes().filter(|node| !has_parent[node.index()]).collect();
        let mut waiting: Vec<_> = roots.iter().map(|root| (root.clone(), DMat4::IDENTITY)).collect();
        let mut world = vec![None; nodes().len()];
        while let Some((node, world_from_parent)) = waiting.pop() {
            let world_from_node =
                world_from_parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
            world[node.index()] = Some(world_from_node);
            waiting.extend(node.children().map(|child| (child, world_from_node)));
        }
        let world = world.into_iter().enumerate().map(|(index, matrix)| matrix.ok_or_else(|| tangled(index)));
        Ok(Self { roots, world: world.collect::<Result<_, _>>()? })
    }
}

fn joints(file: &GltfFile, skin: &Skin, world: &[DMat4]) -> Result<Vec<DMat4>, String> {
    let inverse_binds =
        skin.inverse_bind_matrices().map_or(Ok(Vec::new()), |matrices| file.items(&matrices))?;
    let joint_from_mesh = |index| inverse_binds.get(index).map_or(DMat4::IDENTITY, DMat4::from_cols_array);
    Ok(skin
        .joints()
        .enumerate()
        .map(|(index, joint)| world[joint.index()] * joint_from_mesh(index))
        .collect())
}

/// From the mesh to its node, for each copy.
fn instances(file: &GltfFile, node: &Node) -> Result<Vec<DMat4>, String> {
    let accessor = |name: &str| {
        let index = node.extension_value("EXT_mesh_gpu_instancing")?["attributes"][name].as_u64()?;
        file.document.accessors().nth(index as usize)
    };
    let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |vectors| file.items(&vectors));
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |rotations| file.items(&rotations))?;
    let copy = |index| {
        DMat4::from_scale_rotation_translation(
            scales.get(index).map_or(DVec3::ONE, |&scale| DVec3::from_array(scale)),
            rotations.get(index).map_or(DQuat::IDENTITY, |&turn| DQuat::from_array(turn).normalize()),
            translations.get(index).map_or(DVec3::ZERO, |&translation| DVec3::from_array(translation)),
        )
    };
    Ok((0..translations.len().max(scales.len()).max(rotations.len()).max(1)).map(copy).collect())
}
