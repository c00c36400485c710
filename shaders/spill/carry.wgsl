// Takes the vessel to where the scene `tilt` has put it for this step, an even share in each substep.

#include "pose.wgsl"
#include "lib/sdf.wgsl"

struct Tilt {
    tilt_lean: vec3f,
    tilt_shift: vec3f,
}

struct Carrying {
    substep: u32,
    substeps: u32,
}
@group(0) @binding(0) var<uniform> goal: Tilt;
@group(0) @binding(1) var<uniform> u: Carrying;
@group(0) @binding(2) var<storage, read_write> pose: Pose;

fn move_toward_goal(share: f32) {
    const UP = vec3f(0.0, 1.0, 0.0);
    pose.lean = mix(pose.lean, goal.tilt_lean, share);
    let angle = length(pose.lean);
    let axis = select(UP, pose.lean / angle, angle > 1e-6);
    let turn = mat3x3f(rotate3(UP.yxx, axis, angle), rotate3(UP, axis, angle), rotate3(UP.xxy, axis, angle));
    pose.next = Placement(turn, mix(pose.next.shift, goal.tilt_shift, share));
}

@compute @workgroup_size(1)
fn set_down() {
    move_toward_goal(1.0);
    pose.now = pose.next;
}

@compute @workgroup_size(1)
fn carry() {
    pose.now = pose.next;
    move_toward_goal(1.0 / f32(u.substeps - u.substep));
}
