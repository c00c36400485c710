// Blurs how full the cells are, how foamy and how fast. The liquid's surface is drawn where the result crosses one
// value, so near particles reach for each other and merge, as if by surface tension.

#include "bricks.wgsl"

struct Blur {
    /// How much a cell takes from its neighbours in each pass. @range(0, 4) @default(0.5)
    spread: f32,
}

struct Pass {
    blur: Blur,
    // Passes take turns along x, y and z.
    @align(16) i: u32,
}

struct Blurred {
    // The fill; and the foam and the speed, each times the fill.
    liquid: vec3f,
    room: f32,
}

@group(0) @binding(0) var<uniform> u: Pass;
@group(0) @binding(1) var<storage> contents: array<Contents>;
@group(0) @binding(2) var<storage> foams: array<f32>;
@group(0) @binding(3) var<storage> source: array<Blurred>;
@group(0) @binding(4) var<storage, read_write> blurred: array<Blurred>;
@group(0) @binding(5) var bricks: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(CELL_THREADS)
fn take_fill(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        // A puddle is less than a cell deep, and would be blurred away.
        let is_on_floor = cell_of(index).y <= 1;
        let fill = min(contents[index].fill * select(1.0, 2.2, is_on_floor), 1.1);
        let speed = length(contents[index].velocity);
        blurred[index] = Blurred(fill * vec3f(1.0, foams[index], speed), contents[index].room);
    }
}

/// A cell counts for as much as it has room, so the blur stops at a wall, and the liquid meets that squarely.
fn weighed(index: u32) -> vec4f {
    return vec4f(source[index].liquid, 1.0) * select(1.0, source[index].room + 1e-4, is_awake(index));
}

@compute @workgroup_size(CELL_THREADS)
fn blur(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        let cell = cell_of(index);
        let step = along(u.i % 3);
        let sum = weighed(index) + u.blur.spread * (weighed(index_of(cell - step)) + weighed(index_of(cell + step)));
        blurred[index] = Blurred(sum.xyz / sum.w, source[index].room);
    }
}

@compute @workgroup_size(CELL_THREADS)
fn lay_bricks(thread: Thread) {
    const TEXELS = BRICK * BRICK * BRICK;
    let stride = thread.workgroups.x * CELL_THREADS;
    for (var texel = TEXELS + thread.id.x; texel < TEXELS * tiles.count; texel += stride) {
        let slot = texel / TEXELS;
        let within = vec3u(texel, texel / BRICK, texel / (BRICK * BRICK)) % BRICK;
        let liquid = source[index_of(TILE * tiles.in_slot[slot].place + vec3i(within))].liquid;
        textureStore(bricks, brick_corner(slot) + within, vec4f(liquid, 1.0));
    }
}
