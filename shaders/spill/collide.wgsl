// Keeps particles out of the vessel's wall. The journey is made in the vessel's own frame, where the wall stands still,
// and in hops too short to jump it; so no shake, however hard, loses a drop.

#include "solids.wgsl"

const MOST_HOPS = 24;
// In cells: under half of the thinnest wall.
const SHORT_HOP = 0.7;
// In a corner, the way out of one wall may lead into the next.
const MOST_PUSHES = 4;

struct Stop {
    local: vec3f,
    // To the wall.
    distance: f32,
}

/// Deeper particles come out farther. If they all stopped on the surface, nothing could part them again.
fn way_out(depth: f32) -> f32 {
    return depth + 0.5 * lattice.cell_size * depth / (lattice.cell_size + depth);
}

fn pushed_out(start: vec3f) -> Stop {
    var local = start;
    var contact: Contact;
    for (var pushes = 0; ; pushes++) {
        contact = vessel_contact(local, field.wall_padding);
        if contact.distance >= 0.0 || pushes == MOST_PUSHES {
            break;
        }
        local += contact.normal * way_out(-contact.distance);
    }
    return Stop(local, contact.distance);
}

fn travel(start: vec3f, goal: vec3f) -> vec3f {
    var stop = pushed_out(local_from_world(pose.now, start));
    var left = local_from_world(pose.next, goal) - local_from_world(pose.now, start);
    for (var hops = 0; hops < MOST_HOPS && any(left != vec3f(0.0)); hops++) {
        let is_clear = length(left) < SHORT_HOP * stop.distance;
        if is_clear {
            stop.local += left;
            break;
        }
        let longest = SHORT_HOP * max(stop.distance, lattice.cell_size);
        let hop = select(left, left * longest / length(left), length(left) > longest);
        let landing = pushed_out(stop.local + hop);
        // A hop into a crack with no way out is not made.
        if landing.distance >= min(stop.distance, -0.05 * lattice.cell_size) {
            stop = landing;
        }
        left -= hop;
    }
    let end = world_from_local(pose.next, stop.local);
    return end + vec3f(0.0, way_out(max(lattice.floor_level - end.y, 0.0)), 0.0);
}
