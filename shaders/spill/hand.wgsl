// Moves the vessel. A drag pulls it by its top, so a long one tips it and a quick one shakes it.

#include "pose.wgsl"
#include "lib/mesh.wgsl"
#include "lib/sdf.wgsl"

struct Hand {
    /// Tips the vessel: degrees about x and about z. @range(-180, 180) @default(0, 0)
    tip: vec2f,
    mouse: vec3f,
    resolution: vec2f,
    orbit: u32,
    dt: f32,
}
@group(0) @binding(0) var<uniform> hand: Hand;
@group(0) @binding(1) var<storage, read_write> pose: Pose;

const UP = vec3f(0.0, 1.0, 0.0);
// For a drag across the picture's height: radians, and the world's units.
const DRAG_LEAN = 3.0;
const DRAG_SLIDE = 1.2;
// The spring that draws the vessel after the hand, in radians a second.
const STIFFNESS = 8.0;

fn lean_at_rest() -> vec3f {
    return radians(vec3f(hand.tip.x, 0.0, hand.tip.y));
}

/// The drag as a pull along the floor, of length 1 at the most.
fn pull() -> vec3f {
    let dragged = (hand.mouse.xy - pose.grip) / hand.resolution.y;
    let on_floor = dragged.x * camera.camera_right + dragged.y * cross(camera.camera_right, UP);
    return on_floor / max(length(on_floor), 1.0);
}

/// Damped just enough that it never overshoots.
fn sprung(spring: Spring, goal: vec3f) -> Spring {
    let speed = spring.speed + STIFFNESS * (STIFFNESS * (goal - spring.at) - 2.0 * spring.speed) * hand.dt;
    return Spring(spring.at + speed * hand.dt, speed);
}

fn placement(lean: vec3f, slide: vec3f) -> Placement {
    let angle = length(lean);
    let axis = select(UP, lean / angle, angle > 1e-6);
    let turn = mat3x3f(rotate3(UP.yxx, axis, angle), rotate3(UP, axis, angle), rotate3(UP.xxy, axis, angle));
    // It rises as it tips, so that no corner dips into the floor.
    let reach_down = min(dot(abs(UP * turn), mesh.mesh_half_size), mesh.mesh_radius);
    return Placement(turn, slide + UP * max(reach_down - mesh.mesh_half_size.y, 0.0));
}

@compute @workgroup_size(1)
fn set_down() {
    pose.lean.at = lean_at_rest();
    pose.now = placement(pose.lean.at, vec3f(0.0));
    pose.next = pose.now;
}

@compute @workgroup_size(1)
fn follow_hand() {
    // The first place that the button is seen down at is the grip, since a finger comes from nowhere.
    let is_held = hand.mouse.z != 0.0 && hand.orbit == 0;
    if !is_held || pose.is_held == 0 {
        pose.grip = hand.mouse.xy;
    }
    pose.is_held = u32(is_held);
    pose.lean = sprung(pose.lean, lean_at_rest() + DRAG_LEAN * cross(UP, pull()));
    pose.slide = sprung(pose.slide, DRAG_SLIDE * pull());
    pose.now = pose.next;
    pose.next = placement(pose.lean.at, pose.slide.at);
}
