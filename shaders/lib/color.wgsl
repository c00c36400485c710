// Colour. Pickers, images and the picture hold sRGB values; light adds up only in linear ones.
// So: `linear_from_srgb` on the way in, then lighting, then `tone_map` and `srgb_from_linear` on the way out.

#include "hash.wgsl"

fn linear_from_srgb(color: vec3f) -> vec3f {
    let curved = pow((max(color, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curved, color / 12.92, color <= vec3f(0.04045));
}

fn srgb_from_linear(light: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, light * 12.92, light <= vec3f(0.0031308));
}

/// How bright linear light looks.
fn luminance(light: vec3f) -> f32 {
    return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

/// Hue is in turns from red; saturation and value run from 0 to 1.
fn srgb_from_hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let turns_from_primary = abs(fract(hue - vec3f(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return value * mix(vec3f(1.0), saturate(2.0 - 6.0 * turns_from_primary), saturation);
}

/// Runs through three colours as `t` goes from 0 to 1.
fn gradient3(low: vec3f, middle: vec3f, high: vec3f, t: f32) -> vec3f {
    return mix(mix(low, middle, smoothstep(0.0, 0.5, t)), high, smoothstep(0.5, 1.0, t));
}

/// Fits linear light of any strength into 0 to 1. Very bright colours pale toward white, as on film.
fn tone_map(light: vec3f) -> vec3f {
    let brightness = luminance(light);
    let spill = 0.1 * brightness * brightness / (1.0 + brightness);
    return 1.0 - exp(-max(light + spill, vec3f(0.0)));
}

/// Adds less than one 8-bit step of grain to an sRGB colour, which hides the bands in slow gradients.
fn dither(color: vec3f, pixel: vec2f) -> vec3f {
    return color + (random(hash2(vec2i(pixel))) - 0.5) / 255.0;
}
