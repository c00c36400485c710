use super::*;

/// The lifted form of a text with `number` for its `$`.
fn lifted(path: &str, template: &str, number: &str) -> Entry {
    lifted_by(Lift::ButHashes, path, template, number)
}

fn lifted_by(lift: Lift, path: &str, template: &str, number: &str) -> Entry {
    let shader = compile_with(&Compiler::default(), &[(path, &template.replace('$', number))]);
    let entry = shader.unwrap_or_else(|errors| panic!("{}", errors[0])).entries[0].lifted(lift).unwrap();
    assert_valid(&entry);
    entry
}

fn literals(entry: &Entry) -> Vec<f32> {
    let Resource::Literals(bytes) = &entry.bindings.last().unwrap().resource else { panic!("it has none") };
    bytemuck::pod_collect_to_vec(bytes)
}

#[track_caller]
fn assert_shares_a_pipeline(path: &str, template: &str) {
    let first = lifted(path, template, "1.5");
    for number in ["0.25", "-7.", "2.0", "0.", "3", "1e-3"] {
        let other = lifted(path, template, &format!(" {number}"));
        assert_eq!(other.key, first.key, "{number} in {template}");
        assert_ne!(literals(&other), literals(&first), "{number} in {template}");
    }
}

#[test]
fn any_float_in_wgsl_can_change_under_one_key() {
    for (before, body) in [
        ("", "x = x * $ - 1;"),
        ("", "var start: f32 = $; x += start;"),
        ("", "x = pow(x, $);"),
        ("const A = $ * 2.0; const B = vec2f(A, 1);", "x += B[i32(x)];"),
        ("const TABLE = array(0.5, $, 2.5);", "x += TABLE[i32(x)];"),
        ("var<private> start = vec2f(1, $);", "start.x += x; x = length(start);"),
        ("override GAIN: f32 = $;", "x *= GAIN;"),
        ("", "loop { x += 1; continuing { break if x > $; } }"),
    ] {
        assert_shares_a_pipeline(PATH, &format!("{before} {}", fragment(body)));
    }
}

#[test]
fn any_float_in_glsl_can_change_under_one_key() {
    for (before, body) in [
        ("#define GAIN $\n", "o.x = p.x * GAIN * GAIN;"),
        ("const vec2 WAY = vec2(1, $); float start = $;", "o.xy = WAY * start;"),
        ("const mat2 TURN = mat2(0.8, $, -0.6, 0.8);", "o.xy = TURN * p;"),
        ("", "float far = 1. / 0.; o.x = min(far, p.x * $);"),
    ] {
        let template = format!("{before} void mainImage(out vec4 o, vec2 p) {{ {body} }}");
        let first = lifted("main.glsl", &template, "1.5");
        let other = lifted("main.glsl", &template, "0.25");
        assert!(first.key == other.key && literals(&first) != literals(&other), "{template}");
    }
}

#[test]
fn other_code_has_another_key() {
    let [sum, product] = ["x += $;", "x *= $;"].map(|body| lifted(PATH, &fragment(body), "1.5").key);
    assert_ne!(sum, product);
}

#[test]
fn literals_past_the_limit_stay_in_the_code() {
    let entry = lifted(PATH, &fragment(&"x = x * $;".repeat(5000)), "1.5");
    assert!((4096..4200).contains(&literals(&entry).len()));
}

#[test]
fn only_the_numbers_that_feed_a_hash_stay_in_the_code() {
    let template = "
        float seed = A;
        void stir(inout vec2 p) { p.x += B; }
        float hash(vec2 p) { float scale = 43758.5; return fract(sin(dot(p, vec2(C, 78.2)) + seed) * scale) * V; }
        void mainImage(out vec4 o, vec2 p) {
            vec2 cell = p * W, jitter = p * D;
            cell = floor(cell);
            stir(jitter);
            o = vec4(hash(cell), hash(jitter), fract(p.x * X), p.y > Y ? 1. : Z);
            for (float i = 0.; i < E; i++) o += hash(vec2(i));
        }";
    let with = |lift, changed: char| {
        let number = |letter| if letter == changed { "2.5" } else { "3.5" };
        let text = "ABCDEVWXYZ"
            .chars()
            .fold(template.to_owned(), |text, letter| text.replace(letter, number(letter)));
        lifted_by(lift, "main.glsl", &text, "").key
    };
    let kept = |lift| {
        String::from_iter("ABCDEVWXYZ".chars().filter(|&letter| with(lift, letter) != with(lift, ' ')))
    };
    assert_eq!(Lift::BOTH.map(kept), ["ABCDE", ""]);
}

#[test]
fn no_loop_reads_the_buffer() {
    let text = format!("const WAY = vec2f(1, $); {}", fragment("while x < 9.5 { x += $ * WAY[i32(x)]; }"));
    let entry = lifted(PATH, &text, "1.5");
    let function = &entry.module.entry_points[0].function;
    let is_buffer = |value| match function.expressions[ir::root(function, value)] {
        naga::Expression::GlobalVariable(global) => {
            entry.module.global_variables[global].name == Some("literals".into())
        }
        _ => false,
    };
    let reads = |statement: &&naga::Statement| matches!(statement, naga::Statement::Emit(range) if range.clone().any(is_buffer));
    let at_any_depth =
        ir::statements(&function.body).into_iter().map(|(statement, _)| statement).filter(reads).count();
    assert!(at_any_depth > 0 && function.body.iter().filter(reads).count() == at_any_depth);
}

/// Each `$` reaches the module as it is written, and each `@` does not, or not only so.
const GLSL_NUMBERS: &str = "#define GAIN @
    #define TWICE(n) (n + p.x * n)
    const float LIMIT = @;
    uniform float level = @;
    float start = $;
    void mainImage(out vec4 o, vec2 p) {
        const vec2 WAY = vec2(@, 1);
        float a = $, b = -$, c = @ * 2., d = p.x - $, e = float(int(@)), f = 1. - @, g = abs(@);
        vec3 tint = vec3($, -$, a) * $ + vec3($) + vec3(@) * 2. + TWICE($);
        a = -(b = @); a += mod(c, $) + (d > $ ? e : f) * GAIN * LIMIT * level * WAY.x;
        for (float i = $; i < $; i += $) g += i; while (g < $) g *= a;
        if (a > $) { tint.xy *= mat2($, a, b, $); }
        o = vec4(tint * start * g, $);
    }";

#[test]
fn a_change_of_floats_in_glsl_gives_what_a_parse_gives() {
    let marks: Vec<&str> = GLSL_NUMBERS.matches(['$', '@']).collect();
    let fill = |numbers: &[&str]| {
        let parts = GLSL_NUMBERS.split(['$', '@']).zip(numbers.iter().chain([&""]));
        parts.flat_map(|(text, number)| [text, number]).collect::<String>()
    };
    let source =
        |text: &str| source::Source::load("main.glsl", &HashMap::from([("main.glsl", text)])).unwrap();
    let (compiler, mut random) = (Compiler::default(), fastrand::Rng::with_seed(17));
    let mut numbers = vec!["1.5"; marks.len()];
    for place in (0..marks.len()).cycle().take(2 * marks.len()) {
        let before = glsl::translate(&source(&fill(&numbers)), &Default::default()).unwrap();
        let others =
            ["0.", ".001", "2.25f", "123456.7", "1.5"].into_iter().filter(|other| *other != numbers[place]);
        numbers[place] = random.choice(others.collect::<Vec<_>>()).unwrap();
        let text = fill(&numbers);
        assert_eq!(
            before.with_numbers_of(&source(&text)).is_some(),
            marks[place] == "$",
            "{place} in {text}"
        );
        let [patched, parsed] = [&compiler, &Compiler::default()].map(|compiler| {
            let shader = compile_with(compiler, &[("main.glsl", &text)]).unwrap();
            (shader.entries[0].key, shader.entries[0].loops.clone(), shader.params.default_value())
        });
        assert_eq!(patched, parsed, "{text}");
    }
}

/// naga works out all or a part of these while it parses, or uses the number twice.
#[test]
fn no_float_in_glsl_is_patched_where_naga_has_also_folded_it() {
    let statements = "m += mat3($); m = mat3($) / 2.; m = mat3(vec3($), o.xyz, o.xyz) - 1.; m = mat3(mat4($));
        m[0] = mat3($)[1]; o.xy = vec2($); o.yx *= vec2($, 1.); o.xy = vec2($, 2.).xx; o = vec4(vec3($), 1.).wzyx;
        o.x = vec2($, 1.)[int(p.x)]; o.x = float[](1., $)[1]; o.x = Pair($, 2.).a; o.x = - -$; o.x = -($); o.x = +$;
        o.xy = mod(vec2($), p); o.xy = mod(p, $); o.x = smoothstep($, 3., p.x); o.x = mix(1., $, true);
        o.x = mix($, 1., p.x > 1.); o.x = $ > 2. ? 1. : p.x; o.x = (p.x, $) * 2.; o.xy = vec2(o.z = $) * 2.;
        o.x = o.y = $; o.x *= o.x = $; o.xyz = refract(vec3($), vec3(1), $); o.x = BOTH($); o.xy = vec2(ivec2($));
        o = textureProj(iChannel0, vec3($)); o = textureLod(iChannel0, vec2($), $); o = vec4(bvec4($)); o.x = float($);
        o.xy = vec2(vec4($)); o.x = vec3($).y; o.x = inverse(mat2($))[0].x; o.x = tanh($); o.x = max($, 2.)";
    let wrong = statements.split(';').filter(|statement| {
        let key = |compiler: &Compiler, number: &str| {
            let text = format!(
                "#define BOTH(n) (n * p.x + n * 2.)
                struct Pair {{ float a, b; }};
                void mainImage(out vec4 o, vec2 p) {{ mat3 m = mat3(p.x); {}; o.xyz += m * o.xyz; }}",
                statement.replace('$', number)
            );
            compile_with(compiler, &[("main.glsl", &text)]).ok().map(|shader| shader.entries[0].key)
        };
        let compiler = Compiler::default();
        key(&compiler, "1.5").is_none() || key(&compiler, "2.25") != key(&Compiler::default(), "2.25")
    });
    assert_eq!(wrong.collect::<Vec<_>>().join(";"), "");
}
