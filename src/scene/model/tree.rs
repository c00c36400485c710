//! A bounding volume hierarchy that a shader walks with no stack: nodes lie in depth-first order, and
//! each says where to go on if its box is missed.

use std::time::Duration;

use glam::{UVec3, Vec3};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;

use super::soup::{Corner, positions};

/// A word for each axis, with the box's low and high side from -1 to 1 in 16 bits each. Then a link: the
/// node past this one's children, or a leaf's first triangle, times 16, plus how many triangles it has.
pub type PackedNode = [u32; 4];

const MAX_LEAF: u32 = 4;
/// A box with this share of its parent's surface turns away too few rays to be worth its test.
const WORTH_TESTING: f32 = 0.45;

enum TreeTask {
    Visit { node: usize, parent_area: f32 },
    Link { node: usize },
}

/// The nodes, and the order in which they expect the triangles.
pub fn build(points: &[Vec3], triangles: &[[Corner; 3]]) -> (Vec<PackedNode>, Vec<u32>) {
    // The builder pairs up neighbours that prefer each other, which takes for ever if they all tie.
    let mut random = fastrand::Rng::with_seed(0);
    let bound = |triangle| {
        let tight = Aabb::from_points(&positions(points, triangle).map(Into::into));
        Aabb::new(tight.min - 1e-5 * random.f32(), tight.max + 1e-5 * random.f32())
    };
    let boxes: Vec<Aabb> = triangles.iter().map(bound).collect();
    let params = BvhBuildParams {
        max_prims_per_leaf: MAX_LEAF,
        collapse_traversal_cost: 2.0,
        ..BvhBuildParams::fast_build()
    };
    let tree = build_bvh2(&boxes, params, &mut Duration::default());

    let (mut nodes, mut order) = (Vec::<PackedNode>::new(), Vec::new());
    let mut tasks = vec![TreeTask::Visit { node: 0, parent_area: f32::INFINITY }];
    while let Some(task) = tasks.pop() {
        match task {
            TreeTask::Link { node } => nodes[node][3] = (nodes.len() as u32) << 4,
            TreeTask::Visit { node, mut parent_area } => {
                let node = &tree.nodes[node];
                let first = node.first_index as usize;
                if node.is_leaf() {
                    nodes.push(pack(node.aabb(), (order.len() as u32) << 4 | node.prim_count));
                    order.extend(&tree.primitive_indices[first..][..node.prim_count as usize]);
                    continue;
                }
                if node.aabb().half_area() < WORTH_TESTING * parent_area {
                    parent_area = node.aabb().half_area();
                    tasks.push(TreeTask::Link { node: nodes.len() });
                    nodes.push(pack(node.aabb(), 0));
                }
                tasks.extend([first, first + 1].map(|node| TreeTask::Visit { node, parent_area }));
            }
        }
    }
    (nodes, order)
}

/// The grid reaches a little past the mesh, and boxes are rounded outward, so rounding never loses a ray.
fn pack(bounds: &Aabb, link: u32) -> PackedNode {
    let on_grid = |side: Vec3| side * 32_000.0 + 32_768.0;
    let low = (on_grid(bounds.min.into()) - 1.0).floor().as_uvec3();
    let high = (on_grid(bounds.max.into()) + 1.0).ceil().as_uvec3();
    let sides: UVec3 = low | high << 16;
    sides.extend(link).to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pile_of_equal_triangles_is_listed_once_each() {
        let triangles = vec![[0, 1, 2].map(Corner::from); 4096];
        let (nodes, mut order) = build(&[Vec3::X, Vec3::Y, Vec3::Z], &triangles);
        order.sort_unstable();
        assert!(order.into_iter().eq(0..4096));
        assert_eq!(nodes.iter().map(|node| node[3] & 15).sum::<u32>(), 4096);
    }
}
