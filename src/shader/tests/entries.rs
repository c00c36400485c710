use super::*;

const TWO_PASSES: &str = "
    struct Inputs { time: f32, resolution: vec2f }
    @group(0) @binding(0) var<uniform> u: Inputs;
    @group(0) @binding(0) var<storage, read_write> cells: array<f32>;
    @group(3) @binding(9) var photo: texture_2d<f32>;
    @group(3) @binding(9) var smoothly: sampler;
    override SIDE = 8u;
    const GAIN: f32 = 2.0;
    @compute @workgroup_size(SIDE, SIDE) fn grow() { cells[0] += u.time * GAIN; }
    @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
        return textureSample(photo, smoothly, uv / u.resolution) * cells[0];
    }";

#[test]
fn each_entry_binds_what_it_uses() {
    let shader = compile(TWO_PASSES);
    let describe = |binding: &Binding| match &binding.resource {
        Resource::Uniform { fields, .. } => {
            format!("{:?}", fields.iter().flat_map(|field| field.input).collect::<Vec<_>>())
        }
        Resource::Storage { written, .. } => format!("written: {written}"),
        Resource::Sampler { texture } => format!("samples {texture:?}"),
        _ => binding.name.clone(),
    };
    let [grow, show] =
        [0, 1].map(|index| shader.entries[index].bindings.iter().map(describe).collect::<Vec<_>>());
    assert_eq!(grow, ["written: true", "[Time]"]);
    assert_eq!(show, ["written: false", "photo", "samples Some(\"photo\")", "[Resolution]"]);
    assert_eq!((shader.entries[0].workgroup_size, shader.entries[1].outputs().len()), ([8, 8, 1], 1));
}

#[test]
fn a_key_changes_only_with_the_code_that_its_entry_reaches() {
    let keys = |text: &str| [0, 1].map(|index| compile(text).entries[index].key);
    let [grow, show] = keys(TWO_PASSES);
    assert_eq!(keys(&TWO_PASSES.replace(';', " ; // Why.\n")), [grow, show]);
    for edit in ["const GAIN: f32 = 3.0;", "const GAIN = 2.0; fn unused() -> vec3i { return vec3i(); }"] {
        let edited = keys(&TWO_PASSES.replace("const GAIN: f32 = 2.0;", edit));
        assert_eq!([edited[0] == grow, edited[1] == show], [false, true], "{edit}");
    }
    let early = format!("fn unused(a: vec4f, b: vec2f) -> f32 {{ return modf(a.x).fract; }} {TWO_PASSES}");
    assert_eq!(keys(&early), [grow, show]);
}

#[test]
fn a_vertex_stage_gets_the_count_that_it_was_written_for() {
    for (count, body) in [
        (3, "let at = vec2f(f32(i32(i) - 1), f32(i32(i & 1u) * 2 - 1));"),
        (3, "let at = array(vec2f(0), vec2f(1), vec2f(2))[i];"),
        (4, "let at = vec2f(f32(i & 1u), f32(i >> 1u)) * 2 - 1;"),
        (4, "var all = array<vec2f, 4>(); let at = all[i];"),
        (6, "var all = array<vec2f, 4>(); let at = all[array(0, 1, 2, 2, 1, 3)[i]];"),
        (6, "let at = vec2f(f32((i + 2) / 3 % 2), f32((i + 1) / 3 % 2));"),
        (6, "let at = vec2f(f32(i == 1 || i == 4 || i == 5), f32(i == 2 || i == 3 || i == 5));"),
        (6, "var at = vec2f(); switch i { case 0, 3: { at.x = 1; } case 2, 4: { at.y = 1; } default: {} }"),
    ] {
        let text = format!(
            "@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{ {body} return vec4f(at, 0, 1); }}"
        );
        assert_eq!(compile(&text).entries[0].vertices, count, "{body}");
    }
    assert_eq!(full_screen_vertex().vertices, 3);
}

#[test]
fn merged_uniforms_leave_every_kind_of_code_valid() {
    let shader = compile(
        "@group(0) @binding(0) var<uniform> a: vec3f;
        @group(0) @binding(0) var<uniform> b: u32;
        @group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;
        @group(0) @binding(0) var photo: texture_2d<f32>;
        @group(0) @binding(0) var canvas: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(0) var smoothly: sampler;
        var<workgroup> flag: u32;
        fn tint(scale: f32) -> vec4f { return select(vec4f(a, -scale), vec4f(bitcast<f32>(b)), all(a.xy > a.yz)); }
        @compute @workgroup_size(8) fn main() {
            var n = 3u;
            n += atomicAdd(&counts[b], arrayLength(&counts)) + atomicCompareExchangeWeak(&counts[0], b, n).old_value;
            n += subgroupAdd(b) + subgroupShuffle(n, b) + subgroupBallot(n > b).x + workgroupUniformLoad(&flag);
            let sampled = textureSampleLevel(photo, smoothly, a.xy, a.z, vec2(1)) + textureSampleGrad(photo, smoothly, a.xy, a.yz, a.zx);
            switch n { case 1: { return; } default: {} }
            loop { n++; continuing { break if n > b; } }
            textureStore(canvas, textureDimensions(photo, b), mix(sampled, textureLoad(photo, vec2(n), b), tint(f32(n))));
        }",
    );
    let entry = &shader.entries[0];
    let Resource::Uniform { fields, size } = &entry.bindings[0].resource else {
        panic!("{:?}", entry.bindings)
    };
    assert_eq!((fields.iter().map(|field| field.offset).collect::<Vec<_>>(), *size), (vec![16, 32], 48));
    assert_eq!(
        entry.bindings.iter().map(|binding| &binding.name).collect::<Vec<_>>(),
        ["a", "canvas", "counts", "loop_guard", "photo", "smoothly"]
    );
    naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all())
        .validate(&entry.module)
        .unwrap();
}
