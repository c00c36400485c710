/// Ruled lines of some width at each whole number, as a pixel `blur` wide sees them: far ones fade, and do not shimmer.
fn lines(at: vec2f, width: f32, blur: f32) -> vec2f {
    let sharp = saturate((0.5 * width - abs(at - round(at))) / blur + 0.5);
    return mix(sharp, vec2f(width), saturate(2.0 * blur - 0.5));
}
