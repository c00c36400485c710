//! One shader for each kind of construct that naga alone refuses or gets wrong.

use super::{ONE_PASS, shader, toy};
use crate::support::*;

/// Draws one pixel, at which `p` is (0.5, 0.5).
#[track_caller]
fn gives(globals: &str, body: &str, expected: &[f32]) {
    let picture = toy(&shader(globals, body), ONE_PASS).render_raw(&["toy", "--size", "1x1", "--time", "2"]);
    assert_close(picture.centre(), expected, 1e-4);
}

#[test]
fn globals_take_values_that_cannot_be_folded() {
    let globals = "float twice(float x) { return 2. * x; }
        float a = twice(iTime), b = a + 1.;
        const mat2 M = inverse(mat2(2.));
        const float C = true ? mix(1., 3., .5) : 0.;";
    gives(globals, "o = vec4(a, b, M[1][1], C);", &[4.0, 5.0, 0.5, 2.0]);
}

#[test]
fn variables_begin_at_zero_in_every_round_of_a_loop() {
    let body = "for (int round = 0; round < 3; round++) {
            float sum; S s; float list[2];
            for (float i; i < 4.; i++) o.x++;
            o.yzw = vec3(++sum, ++s.a, ++list[1]);
        }";
    gives("struct S { float a; };", body, &[12.0, 1.0, 1.0, 1.0]);
}

#[test]
fn logical_operators_skip_their_right_side() {
    let body = "bool yes = p.x > 0., no = !yes;
        if (no && count()) o.y = 1.;
        if (yes || count()) o.z = 1.;
        if (no || yes && count() && no && count() || count()) o.w = 1.;
        o.x = calls;";
    gives("float calls; bool count() { calls++; return true; }", body, &[2.0, 0.0, 1.0, 1.0]);
}

#[test]
fn continue_in_a_do_loop_goes_to_the_test() {
    gives("", "do { o.x++; if (o.x < 9.) continue; o.y++; } while (o.x < 3.);", &[3.0, 0.0]);
}

#[test]
fn a_chain_of_assignments_to_one_variable_runs_from_the_right() {
    gives("", "o.x *= o.x += o.x = 1.5; o.y += o.z = 2.;", &[9.0, 2.0, 2.0]);
}

#[test]
fn a_global_is_added_to_as_the_call_leaves_it() {
    gives("float seed = 1.; float next() { return seed *= 3.; }", "seed += next() * 2.; o.x = seed;", &[9.0]);
}

#[test]
fn an_index_is_evaluated_once() {
    let body = "float a[4]; int i = 0; a[i++] += 5.; bump(a[i++]); o = vec4(i, a[0], a[1], a[2]);";
    gives("void bump(inout float x) { x++; }", body, &[2.0, 5.0, 1.0, 0.0]);
}

#[test]
fn out_parameters_reach_swizzles_members_and_globals() {
    let globals = "struct S { vec2 v; }; float g = 1.;
        void swap(inout vec2 v) { v = v.yx; }
        void set(out float x, bool really) { if (really) x = 7.; }";
    let body = "S s = S(vec2(1, 2)); swap(s.v); o.xy = s.v; o.z = 3.; swap(o.zx); set(o.y, true); set(g, false); o.w = g;";
    gives(globals, body, &[3.0, 7.0, 2.0, 1.0]);
}

#[test]
fn a_mat2_is_made_from_one_value_of_any_type() {
    let body = "mat2 m = mat2(vec4(1, 2, 3, 4) * iTime); o = vec4(m[0].y, m[1].x, mat2(5)[1].y, mat2(mat3(6.))[0].x);";
    gives("", body, &[4.0, 6.0, 5.0, 6.0]);
}

#[test]
fn a_mat2_drops_components_that_are_left_over() {
    gives("", "vec2 z = vec2(1, iTime); o = vec4(mat2(z, -z.y, z));", &[1.0, 2.0, -2.0, 1.0]);
}

#[test]
fn a_vector_is_made_from_one_bool() {
    gives("", "o = vec4(vec2(p.x > 0.), vec2(lessThan(p, vec2(0, 1))));", &[1.0, 1.0, 0.0, 1.0]);
}

#[test]
fn remainders_mix_vectors_and_scalars() {
    let body = "ivec2 v = ivec2(7, 9); v %= 5; o = vec4(v, 1 + 2 * 7 % ivec2(4, 5) * 2);";
    gives("", body, &[2.0, 4.0, 5.0, 9.0]);
}

#[test]
fn mod_takes_the_sign_of_its_divisor() {
    gives("", "o = vec4(mod(-p.x, 2.), mod(p.x, -2.), mod(-.5, 2.), fract(-.25));", &[1.5, -1.5, 1.5, 0.75]);
}

#[test]
fn smoothstep_takes_equal_and_reversed_edges() {
    let body =
        "o = vec4(smoothstep(1., 1., vec2(p.x, iTime)), smoothstep(2., 0., p.x), smoothstep(0., 1., .5));";
    gives("", body, &[0.0, 1.0, 0.84375, 0.5]);
}

#[test]
fn built_in_functions_that_naga_lacks() {
    let body = "o.x = modf(-2.25, o.y); o.z = matrixCompMult(mat2(2.), mat2(1, 2, 3, 4))[1].y;
        o.w = dot(p.x, 6.) + normalize(-p.x) + reflect(p.x, 1.);";
    gives("", body, &[-0.25, -2.0, 8.0, 1.5]);
}

#[test]
fn functions_are_declared_first_and_defined_later() {
    let globals = "float outer(float); float inner(const in float x); float inner(float); float unused();
        float outer(float x) { return inner(x) + 1.; }
        float inner(const in highp float x) { return 2. * x; }";
    gives(globals, "o.x = outer(3.);", &[7.0]);
}

#[test]
fn paths_without_a_return_and_code_after_one() {
    let globals = "float some(float x) { if (x > 1.) return 5.; }
        float early() { return 3.; return some(2.); }";
    gives(globals, "o.xyz = vec3(some(2.), some(0.), early()); return; o.x = early();", &[5.0, 0.0, 3.0]);
}

#[test]
fn calls_without_a_value_inside_expressions() {
    let globals = "vec2 n; void a() { n.x++; } void b(void) { n.y++; return; }";
    gives(globals, "a(), b(); p.x > 0. ? a(), a() : b(); for (; n.y < 3.; a(), b()); o.xy = n;", &[5.0, 3.0]);
}

#[test]
fn local_constants_size_arrays_and_label_cases() {
    let body = "const int N = 3; float a[N], b = 4.; float c[] = float[](1., 2.);
        switch (int(iTime) + 1) { case N: o.x = 1.; break; default: }
        o.yzw = vec3(a.length(), b, c.length());";
    gives("const int N = 8;", body, &[1.0, 3.0, 4.0, 2.0]);
}

#[test]
fn a_switch_has_a_scope_of_its_own() {
    gives("float t = 1.;", "switch (int(iTime)) { case 2: float t = 5.; o.x = t; } o.y = t;", &[5.0, 1.0]);
}

#[test]
fn main_image_may_be_a_macro_or_be_renamed_by_one() {
    let wrapper =
        "void inner(out vec4 o, vec2 p); void mainImage(out vec4 o, vec2 p) { inner(o, p); o /= 2.; }";
    for text in [
        "#define mainImage(o, p) o = vec4(.5)".to_owned(),
        shader(&format!("{wrapper}\n#define mainImage inner"), "o = vec4(1);"),
    ] {
        assert_close(toy(&text, ONE_PASS).render_raw(&["toy"]).centre(), &[0.5; 4], 0.0);
    }
}

#[test]
fn constant_tables_are_indexed_at_run_time() {
    gives(
        "const vec2[] T = vec2[](vec2(1), vec2(2), vec2(sqrt(9.), 4));",
        "o.xy = T[int(iTime)];",
        &[3.0, 4.0],
    );
}

#[test]
fn a_loop_test_may_begin_with_a_cast() {
    gives("", "for (int i = 0; float(i) < iTime; i++) o.x++;", &[2.0]);
}

#[test]
fn infinities_are_values() {
    gives("const float HUGE = 1. / 0.;", "o.xy = vec2(min(HUGE, 2.), min(1e99, 3.));", &[2.0, 3.0]);
}

#[test]
fn matrix_components_are_written_by_name() {
    gives("", "mat2 m = mat2(1.); m[0].y = 5.; m[1].y += 2.; o = vec4(m);", &[1.0, 5.0, 0.0, 3.0]);
}

#[test]
fn names_that_naga_takes_for_types_or_keywords() {
    let body =
        "ray ray = ray(2.); float buffer = 3., texture = 4.; o = vec4(ray.ray, buffer, texture, shared());";
    gives("struct ray { float ray; }; float shared() { return 5.; }", body, &[2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn the_preprocessor_is_shadertoys() {
    let globals = "#version 300 es\nprecision highp float;\n#if 0\nit's “anything” @ all\n#endif
        #if HW_PERFORMANCE == 1 && defined(GL_ES)\n#define TWICE(x) (x\\\n*2.\\\n)\n#endif";
    gives(globals, "o.x = TWICE(3.);", &[6.0]);
}

#[test]
fn a_file_is_the_same_however_it_was_saved() {
    let text = shader("// é\n#define HALF \\\n .5", "\to = vec4(HALF);");
    let picture = toy(&as_windows_saves(&text), ONE_PASS).render_raw(&["toy"]);
    assert_close(picture.centre(), &[0.5; 4], 0.0);
}

/// Operators of every precedence, with side effects, against the same arithmetic in Rust.
#[test]
fn random_expressions_keep_their_meaning() {
    const COUNT: usize = 48;
    let mut random = fastrand::Rng::with_seed(7);
    let (mut body, mut expected) = (String::from("int n; int at = int(p.x);"), Vec::new());
    for index in 0..COUNT {
        let mut n = 0;
        let (text, value) = condition(&mut random, &mut n, true);
        body += &format!("if (at == {index}) {{ o.x = {text} ? 1. : 0.; o.y = float(n); }}\n");
        expected.push([f32::from(value), n as f32]);
    }
    let picture = toy(&shader("", &body), ONE_PASS).render_raw(&["toy", "--size", &format!("{COUNT}x1")]);
    picture.pixels().zip(&expected).for_each(|(pixel, expected)| assert_close(pixel, expected, 0.0));
}

/// `a && b || c ...`, where each term counts up `n` if it is reached.
fn condition(random: &mut fastrand::Rng, n: &mut u32, may_nest: bool) -> (String, bool) {
    let (mut text, mut any, mut all) = (String::new(), false, true);
    for term in 0..random.usize(2..6) {
        if term > 0 && random.bool() {
            (any, all) = (any || all, true);
            text += " || ";
        } else if term > 0 {
            text += " && ";
        }
        let mut after = *n;
        let (term, value) = if may_nest && random.u8(..4) == 0 {
            let (inner, value) = condition(random, &mut after, false);
            (format!("!({inner})"), !value)
        } else {
            let (a, b, c) = (random.u32(1..9), random.u32(1..9), random.u32(2..6));
            after += 1;
            (format!("{a} + ++n * {b} % {c} > {a} + {c} / 2"), after * b % c > c / 2)
        };
        text += &term;
        if !any && all {
            (*n, all) = (after, value);
        }
    }
    (text, any || all)
}

#[test]
fn tanh_of_a_large_number_is_one() {
    gives("", "o = vec4(tanh(vec2(1e9, -200) * p), tanh(p.x), tanh(1));", &[1.0, -1.0, 0.46212, 0.76159]);
}

#[test]
fn a_do_loop_may_come_before_an_else() {
    gives("#define SET(v) do { o.x = v; } while (false)", "if (p.x > 1.) SET(1.); else SET(2.);", &[2.0]);
}

#[test]
fn not_a_number_differs_from_itself() {
    let body = "float nan = sqrt(-p.x), same = sqrt(-p.y); vec2 v = vec2(nan, 1);
        o = vec4(nan != same, v != vec2(same, 1), notEqual(v, vec2(same, 1)));";
    gives("", body, &[1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn the_software_driver_rounds_as_its_opengl_does() {
    for (built_in, formula) in [
        ("dot(a, b)", "a.z * b.z + a.y * b.y + a.x * b.x"),
        ("distance(a, b)", "sqrt(dot(a - b, a - b))"),
        ("normalize(a).x", "a.x * inversesqrt(dot(a, a))"),
        ("reflect(a, b).x", "a.x - 2. * dot(b, a) * b.x"),
        ("mix(a, b, c.x).y", "a.y + (b.y - a.y) * c.x"),
        ("step(sqrt(a.x), b.x)", "float(a.x >= 0. && b.x >= sqrt(a.x))"),
        ("(mat3(a, b, c) * a).y", "a.y * a.x + b.y * a.y + c.y * a.z"),
        ("(c * mat3(a, b, c)).y", "dot(c, b)"),
        ("(mat3(a, b, c) * mat3(c, a, b))[1].y", "a.y * a.x + b.y * a.y + c.y * a.z"),
    ] {
        let body = format!(
            "vec3 a = sin(p.x * vec3(1, 2, 3)), b = sin(p.x * vec3(5, 7, 11)), c = sin(p.x * vec3(13, 17, 19));
            o.xy = vec2({built_in}, {formula});"
        );
        let picture = toy(&shader("", &body), ONE_PASS).render_raw(&["toy", "--size", "64x1"]);
        assert!(picture.pixels().all(|pixel| pixel[0] == pixel[1]), "{built_in}");
    }
}
