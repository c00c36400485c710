// Transparency. Colours mix rightly only when they are multiplied by their alpha, and files hold the two apart.

/// From colour times alpha to the picture that `render --alpha` wants. A glow gets the least alpha that shows it.
fn straight_alpha(premultiplied: vec4f) -> vec4f {
    let alpha = saturate(max(max(premultiplied.r, premultiplied.g), max(premultiplied.b, premultiplied.a)));
    return vec4f(premultiplied.rgb / max(alpha, 1e-6), alpha);
}
