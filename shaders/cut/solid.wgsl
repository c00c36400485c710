// Where a ray first meets the solid: the mesh, less every hole, under the fill level.
//
// Two moves take turns until neither has anything to do. Outside the mesh, go to its next triangle.
// In something that is cut away, jump to the far side of it. The last move says what was hit.
//
// The short loops here and in the includes test at their end, for speed on the software driver: Mesa 22.3 runs a
// `while` loop's body once more than it needs to, with no thread active.

#include "bevel.wgsl"
#include "crossings.wgsl"

// Which part of the solid a point is on.
const SURFACE = vec3f(1.0, 0.0, 0.0);
const WALL = vec3f(0.0, 1.0, 0.0);
const CAP = vec3f(0.0, 0.0, 1.0);

// A ray starts this far from its origin. An eye inside the solid sees a wall there.
const NEAR = 1e-3;

struct Hit {
    normal: vec3f,
    // Zero for a miss.
    t: f32,
    // SURFACE, WALL or CAP. A bevel belongs to its cut.
    part: vec3f,
}

const NO_MOVE = 0u;
const TO_TRIANGLE = 1u;
const TO_WALL = 2u;
const TO_CAP = 3u;

struct Move {
    t: f32,
    kind: u32,
    // Of the triangle or the hole.
    index: u32,
}

/// How many times the mesh wraps a point. Counted from the far end, it is right for an eye inside too.
fn winding_at(ahead: Crossings, t: f32) -> f32 {
    return dot(ahead.turns, vec4f(ahead.t <= vec4f(t))) - ahead.total_turn;
}

fn next_triangle(ahead: Crossings, t: f32) -> Move {
    let passed = ahead.t <= vec4f(t);
    let ts = select(select(ahead.t.xz, ahead.t.yw, passed.xz), vec2f(FAR), passed.w);
    let triangles = select(ahead.triangles.xz, ahead.triangles.yw, passed.xz);
    return Move(select(ts.x, ts.y, passed.y), TO_TRIANGLE, select(triangles.x, triangles.y, passed.y));
}

/// Jumps out of the cuts that cover the point that `last` came to. It may land in others.
fn leave_cuts(level: Level, ray: Ray, last: Move, is_detailed: bool) -> Move {
    var cap = leave_plane(level, ray, last.t);
    if is_detailed && cap < FAR {
        cap = approach_ripples(level, ray, cap);
    }
    let wall = leave_holes(ray, last.t);
    return Move(max(cap, wall.distance), select(TO_WALL, TO_CAP, cap > wall.distance), wall.hole);
}

fn describe(level: Level, ray: Ray, last: Move, is_detailed: bool) -> Hit {
    let point = point_on(ray, last.t);
    switch last.kind {
        case TO_TRIANGLE: { return Hit(crossing_normal(ray, last.index), last.t, SURFACE); }
        case TO_WALL: { return Hit(wall_normal(cutters[last.index], point), last.t, WALL); }
        case TO_CAP: { return Hit(select(level.axes[2], cap_normal(level, point), is_detailed), last.t, CAP); }
        default: { return Hit(-ray.direction, last.t, WALL); }
    }
}

/// Ripples and bevels take marching. `is_detailed` is a constant, so a shader without them is built without it.
fn first_hit(pixel: vec2u, is_detailed: bool) -> Hit {
    let ray = pixel_ray(pixel);
    let level = fill_level();
    var last = Move(NEAR, NO_MOVE, 0);
    var rim = Rim(0, 0, false, vec2f(FAR));
    // Shadows cannot tell so small a difference.
    let rim_tolerance = max(RIM_TOLERANCE * profile.bevel, select(0.004, 0.0, u.view == FROM_EYE));
    var leaks = false;
    var has_hit = false;

    // Each round has the next four crossings in hand. Few rays need a second.
    loop {
        let ahead = pixel_crossings(pixel, ray, last.t);
        let in_hand_until = select(FAR, ahead.t.w, ahead.count > 4);
        // A ray through a gap in the mesh has no inside, so it sees only what is left of the surface.
        leaks |= mesh.mesh_closed == 0 && last.kind == NO_MOVE && ahead.total_turn != 0.0;
        loop {
            if leaks || winding_at(ahead, last.t) == 0.0 {
                last = next_triangle(ahead, last.t);
                rim.triangle = last.index;
            }
            if last.t < FAR {
                let jump = leave_cuts(level, ray, last, is_detailed);
                has_hit = jump.t <= last.t;
                if !has_hit {
                    last = jump;
                } else if is_detailed && profile.bevel > 0.0 && !leaks {
                    rim = rim_at(level, point_on(ray, last.t), rim.triangle, rim_tolerance);
                    has_hit = excess_at(rim.depths) <= rim_tolerance;
                    if !has_hit {
                        last.t = past_rim(level, ray, last.t, rim);
                    }
                }
            }
            if has_hit || last.t >= in_hand_until {
                break;
            }
        }
        if has_hit || last.t >= FAR {
            break;
        }
    }

    if !has_hit {
        return Hit();
    }
    if is_detailed && is_on_rim(rim) {
        return Hit(rim_normal(level, point_on(ray, last.t), rim), last.t, select(WALL, CAP, rim.is_cap));
    }
    return describe(level, ray, last, is_detailed);
}
