// A dye is how much of each of red, green and blue it soaks up, and then its share of the liquid. The mean of two is
// then their mixture, as paints would make it: yellow and blue give green.

struct Dyes {
    // Zero until an emitter pours some, so that plain liquid costs nothing more.
    is_in_use: u32,
    // In the order of `particles`.
    of_particle: array<vec2u>,
}

// Dyes are summed as integers, with this many units to 1.
const DYE_UNITS = 4096.0;

fn dye_from(color: vec3f, strength: f32) -> vec4f {
    return strength * vec4f(-log(max(color, vec3f(0.02))), 1.0);
}

fn packed_dye(dye: vec4f) -> vec2u {
    return vec2u(pack2x16unorm(dye.rg / 4.0), pack2x16unorm(dye.ba / 4.0));
}

fn unpacked_dye(words: vec2u) -> vec4f {
    return 4.0 * vec4f(unpack2x16unorm(words.x), unpack2x16unorm(words.y));
}
