// A lone particle is too little liquid to reach the surface's threshold, so it is drawn as a drop of its own.

#include "drops.wgsl"
#include "liquid.wgsl"

struct Spray {
    resolution: vec2f,
}
@group(0) @binding(0) var<uniform> u: Spray;
@group(0) @binding(1) var<storage> particles: array<Particle>;
@group(0) @binding(2) var<storage, read_write> spray: array<atomic<u32>>;

// In cells, and in pixels.
const DROP_RADIUS = 0.2;
const WIDEST_DROP = 6.0;

fn is_spray(particle: Particle) -> bool {
    let is_aloft = particle.position.y > lattice.floor_level + lattice.cell_size;
    return particle.alive != 0 && is_aloft && liquid_at(particle.position).x < 0.6 * WET;
}

fn draw_drop(centre: vec2f, radius: f32, distance: f32) {
    let low = max(vec2i(centre - radius - 0.5), vec2i(0));
    let high = min(vec2i(centre + radius + 0.5), vec2i(u.resolution) - 1);
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let offset = vec2f(vec2i(x, y)) + 0.5 - centre;
            let coverage = saturate(radius + 0.5 - length(offset)) * min(2.0 * radius, 1.0);
            let drop = Drop(distance, coverage, saturate(0.5 - 0.5 * offset.y / radius));
            if coverage > 0.1 {
                atomicMax(&spray[x + y * i32(u.resolution.x)], packed_drop(drop));
            }
        }
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn draw_spray(thread: Thread) {
    let index = flat_index(thread);
    if index >= arrayLength(&particles) || !is_spray(particles[index]) {
        return;
    }
    let position = particles[index].position;
    let clip = camera.clip_from_world * vec4f(position, 1.0);
    if all(abs(clip.xy) < vec2f(clip.w)) {
        let away = distance(position, camera.camera_eye);
        let size = DROP_RADIUS * lattice.cell_size * (0.5 + golden(index));
        let radius = min(size / pixel_width_at(away, u.resolution.y), WIDEST_DROP);
        draw_drop((0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w) * u.resolution, radius, away);
    }
}
