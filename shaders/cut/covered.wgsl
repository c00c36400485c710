// Passes that light the solid give each thread several pixels, and visit only those that it covers.
// A plain `if` would do on a GPU, but Mesa 22.3's software driver works through both sides of every branch.

@group(1) @binding(6) var geometry: texture_2d<f32>;

// The manifest divides the picture's height by this.
const PIXELS_PER_THREAD = 8u;

/// A workgroup of 8 by 8 threads moves down the picture one block at a time.
fn nth_pixel(thread: vec2u, n: u32) -> vec2i {
    return vec2i(vec2u(thread.x, (thread.y / 8 * PIXELS_PER_THREAD + n) * 8 + thread.y % 8));
}

/// One bit for each of a thread's pixels that shows the solid.
fn covered_pixels(thread: vec2u) -> u32 {
    let last = vec2i(textureDimensions(geometry)) - 1;
    var covered = 0u;
    for (var n = 0u; n < PIXELS_PER_THREAD; n++) {
        let pixel = nth_pixel(thread, n);
        covered |= u32(textureLoad(geometry, min(pixel, last), 0).a > 0.0 && all(pixel <= last)) << n;
    }
    return covered;
}

/// Takes the next pixel out of `covered`.
fn take_pixel(thread: vec2u, covered: ptr<function, u32>) -> vec2i {
    let n = firstTrailingBit(*covered);
    *covered &= *covered - 1;
    return nth_pixel(thread, n);
}
