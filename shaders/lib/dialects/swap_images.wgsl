// Begins a frame of Bonzomatic: what was written to `computeTex` moves to `computeTexBack`, and zeros take its place.

struct Pixel {
    front: array<u32, 3>,
    back: array<u32, 3>,
}

@group(0) @binding(0) var<uniform> resolution: vec2u;
@group(0) @binding(1) var<storage, read_write> atomic_cells: array<Pixel>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < resolution) {
        let index = id.y * resolution.x + id.x;
        atomic_cells[index] = Pixel(array<u32, 3>(), atomic_cells[index].front);
    }
}
