// What a pixel keeps of the spray. It fits one word, with nearness in the top bits, so the largest word is the
// nearest drop.

struct Drop {
    distance: f32,
    coverage: f32,
    // From 0 at the drop's bottom to 1 at its top.
    height: f32,
}

fn packed_drop(drop: Drop) -> u32 {
    let nearness = pack2x16unorm(vec2f(0.0, 1.0 / (1.0 + drop.distance)));
    return nearness | pack4x8unorm(vec4f(drop.height, drop.coverage, 0.0, 0.0));
}

fn unpacked_drop(word: u32) -> Drop {
    let look = unpack4x8unorm(word);
    return Drop(1.0 / max(unpack2x16unorm(word).y, 1e-6) - 1.0, look.y, look.x);
}
