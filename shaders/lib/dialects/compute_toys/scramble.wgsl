// Four unrelated numbers from 0 up to 1, made from the bits of a point.

fn scramble__(point: vec4f) -> vec4f {
    // Adding zero makes -0 and 0 the same point.
    var bits = bitcast<vec4u>(point + 0.0) + vec4u(0x3c6ef372u, 0xa54ff53au, 0x510e527fu, 0x9b05688cu);
    for (var turn = 0; turn < 4; turn++) {
        bits = (bits ^ (bits >> vec4u(15))) * 0x9e3779b1u + bits.yzwx;
    }
    return vec4f(bits >> vec4u(8)) / 16777216.0;
}
