struct Blade { angle: f32, length: f32 }
struct Corner { @builtin(position) clip: vec4f, @location(0) tint: vec3f }
struct Both { @location(0) near: vec4f, @location(1) far: vec2f }
@group(0) @binding(0) var<storage, read_write> made: array<Blade>;
@group(0) @binding(0) var<storage> blades: array<Blade>;
@group(0) @binding(0) var<uniform> spread: f32;
@group(0) @binding(0) var<uniform> edge: vec3f;

@compute @workgroup_size(1)
fn make(@builtin(global_invocation_id) id: vec3u) {
    made[id.x] = Blade(f32(id.x), 1);
}

// Each blade covers all to the left of an upright edge. The third faces away.
@vertex
fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let blade = blades[instance];
    let place = array(vec2f(0, -9), vec2f(0, 9), vec2f(-9, 0))[select(index, 2 - index, instance == 2)];
    let clip = vec4f(place * blade.length + vec2f(spread * (blade.angle - 1), 0), 0.25 + blade.angle / 8, 1);
    return Corner(clip, edge + vec3f(blade.angle / 2, 0.5, 0));
}

@fragment
fn blade(corner: Corner) -> Both {
    return Both(vec4f(corner.tint, 0.75), corner.clip.zz);
}
