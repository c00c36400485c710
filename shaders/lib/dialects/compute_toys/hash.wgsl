// Stands in for the site's include of this name: random numbers from 0 up to 1, though not the same ones.
// `hash23` gives two numbers for three.

#include "scramble.wgsl"

fn hash11(p: f32) -> f32 { return scramble__(vec4f(p, 0, 0, 0)).x; }
fn hash12(p: vec2f) -> f32 { return scramble__(vec4f(p, 0, 0)).x; }
fn hash13(p: vec3f) -> f32 { return scramble__(vec4f(p, 0)).x; }

fn hash21(p: f32) -> vec2f { return scramble__(vec4f(p, 0, 0, 0)).xy; }
fn hash22(p: vec2f) -> vec2f { return scramble__(vec4f(p, 0, 0)).xy; }
fn hash23(p: vec3f) -> vec2f { return scramble__(vec4f(p, 0)).xy; }

fn hash31(p: f32) -> vec3f { return scramble__(vec4f(p, 0, 0, 0)).xyz; }
fn hash32(p: vec2f) -> vec3f { return scramble__(vec4f(p, 0, 0)).xyz; }
fn hash33(p: vec3f) -> vec3f { return scramble__(vec4f(p, 0)).xyz; }

fn hash41(p: f32) -> vec4f { return scramble__(vec4f(p, 0, 0, 0)); }
fn hash42(p: vec2f) -> vec4f { return scramble__(vec4f(p, 0, 0)); }
fn hash43(p: vec3f) -> vec4f { return scramble__(vec4f(p, 0)); }
fn hash44(p: vec4f) -> vec4f { return scramble__(p); }
