// Draws a physics scene's obstacles, and the walls where the picture is larger than the tank.

#include "solid.wgsl"

struct Params {
    resolution: vec2f,
    clip_from_world: mat4x4f,
    view_size: vec2f,
    tank: vec2f,
    obstacles_count: u32,
    background: vec3f,
    shine: f32,
    /// @color @default(0.3, 0.35, 0.46)
    obstacle_color: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var<storage> obstacles: array<Obstacle>;

// A box that starts at one side of the tank and reaches out of the picture.
fn wall(side: u32) -> Obstacle {
    let outward = array(vec2f(1, 0), vec2f(-1, 0), vec2f(0, 1), vec2f(0, -1))[side];
    let size = 2.0 * u.view_size;
    return Obstacle(SHAPE_BOX, (u.tank + outward * (u.tank + size)) / 2.0, size, 0.0, 0.0, 0u);
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Solid {
    let pixel = u.view_size.y / u.resolution.y;
    if instance < u.obstacles_count {
        let look = Look(u.obstacle_color, WOOD, u.shine);
        return styled_corner(obstacles[instance], vertex, look, u.clip_from_world, pixel);
    }
    let wall_color = mix(u.background, u.obstacle_color, 0.2);
    return solid_corner(wall(instance - u.obstacles_count), vertex, wall_color, u.clip_from_world, pixel);
}
