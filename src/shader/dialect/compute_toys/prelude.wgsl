// What a compute.toys shader may use without declaring it. `custom` is added from its settings.

alias int = i32;
alias int2 = vec2<i32>;
alias int3 = vec3<i32>;
alias int4 = vec4<i32>;
alias uint = u32;
alias uint2 = vec2<u32>;
alias uint3 = vec3<u32>;
alias uint4 = vec4<u32>;
alias float = f32;
alias float2 = vec2<f32>;
alias float3 = vec3<f32>;
alias float4 = vec4<f32>;
alias bool2 = vec2<bool>;
alias bool3 = vec3<bool>;
alias bool4 = vec4<bool>;
alias float2x2 = mat2x2f;
alias float2x3 = mat2x3f;
alias float2x4 = mat2x4f;
alias float3x2 = mat3x2f;
alias float3x3 = mat3x3f;
alias float3x4 = mat3x4f;
alias float4x2 = mat4x2f;
alias float4x3 = mat4x3f;
alias float4x4 = mat4x4f;

struct Time { elapsed: f32, delta: f32, frame: u32 }
@group(0) @binding(0) var<uniform> time: Time;

struct DispatchInfo { id: u32 }
var<private> dispatch: DispatchInfo;
@group(0) @binding(0) var<uniform> dispatch__: u32;

@group(0) @binding(0) var screen: texture_storage_2d<rgba16float, write>;
@group(0) @binding(0) var pass_in: texture_2d_array<f32>;
@group(0) @binding(0) var pass_out: texture_storage_2d_array<PASS_FORMAT, write>;
@group(0) @binding(0) var channel0: texture_2d<f32>;
@group(0) @binding(0) var channel1: texture_2d<f32>;

@group(0) @binding(0) var<storage, read_write> atomic_storage: array<atomic<i32>>;

@group(0) @binding(0) var nearest: sampler;
@group(0) @binding(0) var bilinear: sampler;
@group(0) @binding(0) var trilinear: sampler;
@group(0) @binding(0) var nearest_repeat: sampler;
@group(0) @binding(0) var bilinear_repeat: sampler;
@group(0) @binding(0) var trilinear_repeat: sampler;

fn passStore(layer: i32, texel: vec2i, color: vec4f) { textureStore(pass_out, texel, layer, color); }

fn passLoad(layer: i32, texel: vec2i, level: i32) -> vec4f { return textureLoad(pass_in, texel, layer, level); }

fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(pass_in, bilinear_repeat, uv, layer, level);
}

fn assert(counter: i32, holds: bool) {}

struct Mouse { pos: vec2i, zoom: f32, click: i32, start: vec2i, delta: vec2i }
var<private> mouse: Mouse;

struct Pointer__ { iMouse: vec4f, resolution: vec2f }
@group(0) @binding(0) var<uniform> pointer__: Pointer__;

// The pointer is where the last drag left it, and in the middle before any.
fn read_mouse__() {
    let drag = pointer__.iMouse;
    let size = vec2f(textureDimensions(screen));
    let shares = vec4f(0, 1, 0, 1) + abs(drag) / pointer__.resolution.xyxy * vec4f(1, -1, 1, -1);
    let pixels = vec4i(round(size.xyxy * select(shares, vec4f(0.5, 0.5, 0, 0), all(drag == vec4f()))));
    mouse = Mouse(pixels.xy, 1, i32(drag.z > 0), pixels.zw, vec2i());
}

@group(0) @binding(0) var keyboard__: texture_2d<f32>;
var<private> _keyboard: array<vec4u, 2>;

// The keys that are held are in the bottom row.
fn keyDown(code: u32) -> bool {
    return textureLoad(keyboard__, vec2u(code, textureDimensions(keyboard__).y - 1), 0).r > 0.5;
}

fn read_keyboard__() {
    for (var code = 0u; code < 256; code++) {
        _keyboard[code / 128][code / 32 % 4] |= u32(keyDown(code)) << (code % 32);
    }
}
