//! Number edits skip the compiler, and draw what a full compile draws.

use crate::support::*;

fn compiled(server: &Server) -> u64 {
    server.get("/api/status")["compiled"].as_u64().unwrap()
}

/// Waits until a change of numbers would find its pipelines made, and the plain ones run.
fn rest(server: &Server) {
    server.wait_for("/api/status#/tuning", false);
}

fn serve(text: &str) -> (Project, Server) {
    let project = Project::new();
    let server = project.write("shaders/main.wgsl", text).serve(&["--effect", "main"]);
    server.frame();
    (project, server)
}

#[test]
fn the_first_edit_of_a_number_compiles_nothing_in_an_include_or_a_macro() {
    let wgsl = format!("#include \"lib/tint.wgsl\"\n{}", fragment("return vec4f(abs(RED * p.w), 0, 0, 1);"));
    let glsl = "#include \"lib/tint.glsl\"\nvoid main() { gl_FragColor = vec4(abs(RED * gl_FragCoord.w)); }";
    for (ending, main, tint) in
        [("wgsl", wgsl.as_str(), "const RED = $ / 8;"), ("glsl", glsl, "#define RED ($ / 8.)")]
    {
        let (project, library) = (Project::new(), format!("lib/tint.{ending}"));
        project
            .write(format!("shaders/main.{ending}"), main)
            .write(format!("shaders/{library}"), tint.replace('$', "1.0"));
        let server = project.serve(&["--effect", "main"]);
        server.frame();
        rest(&server);
        let count = compiled(&server);
        for red in ["2.0", "-3.5", "5e0", ".5", "7."] {
            server.save(&library, tint.replace('$', red));
            assert_close(&server.frame().centre()[..1], &[red.parse::<f32>().unwrap().abs() / 8.0], 0.003);
        }
        assert_eq!(compiled(&server), count, "{ending}");
    }
}

#[test]
fn a_recording_says_which_form_ran_and_replays_it() {
    let noise = |scale: &str| {
        fragment(&format!("return vec4f(sin(sin(p.x * {scale} * 7.3 / 3.0 + p.y) * 43758.5));"))
    };
    let (project, server) = serve(&noise("12.9"));
    server.patch("/api/clock", r#"{"paused": true}"#);
    rest(&server);
    let file = server.post("/api/recording", "")["file"].as_str().unwrap().to_owned();
    server.step(1);
    server.save("main.wgsl", noise("13.7"));
    let lifted = server.frame();
    rest(&server);
    let plain = server.frame();
    server.delete("/api/recording");

    let text = project.read(&file);
    let entries: Vec<Json> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let saves: Vec<usize> =
        (0..entries.len()).filter(|&index| entries[index]["do"]["type"] == "save").collect();
    assert_eq!(
        saves.iter().map(|&index| &entries[index]["do"]["lifted"]).collect::<Vec<_>>(),
        [&Json::Null, &json!([[0, "but_hashes"]]), &Json::Null]
    );
    project.write("cut.jsonl", text.lines().take(saves[2]).collect::<Vec<_>>().join("\n"));

    for (recording, live) in [("cut.jsonl", lifted), (&file, plain)] {
        assert_eq!(project.render(&["--timeline", recording, "--time", "end"]), live, "{recording}");
    }
}

#[test]
fn a_hash_gives_the_same_noise_in_both_forms() {
    let noise = |level: &str| {
        fragment(&format!(
            "var sum = fract(sin(p.x * 12.9 * 7.3 / 3.0 + p.y) * 43758.5);
            for (var i = 0.0; i < 3.0; i += 1.0) {{ sum += fract(sin((i + 12.7) * 724.355) * 6856.55); }}
            return vec4f(sum * {level});"
        ))
    };
    let (project, server) = serve(&noise("0.2"));
    rest(&server);
    let count = compiled(&server);
    server.save("main.wgsl", noise("0.3"));
    assert!(server.frame().distance(&project.render(&["main"])) < 1.01 * BYTE);
    assert_eq!(compiled(&server), count);
}

#[test]
fn a_number_that_feeds_a_hash_compiles_nothing_either() {
    let hash = |seed: &str| fragment(&format!("return vec4f(fract(sin(p.w * {seed}) * 1000.0));"));
    let (_project, server) = serve(&hash("0.5"));
    rest(&server);
    let count = compiled(&server);
    for seed in [0.25_f32, 0.75] {
        server.save("main.wgsl", hash(&seed.to_string()));
        assert_close(&server.frame().centre()[..1], &[(seed.sin() * 1000.0).fract()], 0.05);
    }
    assert_eq!(compiled(&server), count);
}

#[test]
fn a_comment_a_rename_or_an_undo_compiles_nothing() {
    let [first, second] = ["sin", "cos"].map(|wave| fragment(&format!("let wave = {wave}(p); return wave;")));
    let (_project, server) = serve(&first);
    let before = server.frame();
    server.save("main.wgsl", &second);
    assert_ne!(server.frame(), before);
    let count = compiled(&server);
    for text in [format!("// Waves.\n{second}"), second.replace("wave", "ripple"), first] {
        server.save("main.wgsl", &text);
    }
    assert_eq!((server.frame(), compiled(&server)), (before, count));
}

/// Smooth in the pixel's position and in each `$`, which stands in every kind of place that a number can.
const SMOOTH: &str = "
    const SCALE = $ * 2;
    const CENTRE: vec2f = vec2f($, SCALE / 4 - $);
    fn ripple(at: vec2f) -> f32 {
        const SPEED = $ + 1 / 2;
        const FASTER = SPEED * $;
        return sin(length(at - CENTRE) * FASTER -$) * exp(-abs($));
    }
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        var at = (uv - 0.5) * SCALE;
        var sum = vec3f($, 1, $) / 8;
        for (var i = 0; i < 3; i++) {
            at = mat2x2f(0.8, $ / 3.0, -0.6, 0.8) * at;
            sum[i] += ripple(at) * array(0.2, $ / 8.0, 0.3)[i] + pow(at.x * $ / 9.0, 2.0) + max(pow(at.y / 9, 3), 0.01);
        }
        return vec4f(0.5 + 0.5 * sin(sum + f32($ / 2)), 1);
    }";

#[test]
fn random_edits_draw_what_a_full_compile_draws() {
    let fill = |numbers: &[String]| {
        let gaps = numbers.iter().map(|number| format!(" {number}")).chain([String::new()]);
        SMOOTH.split('$').zip(gaps).map(|(text, number)| text.to_owned() + &number).collect::<String>()
    };
    let mut random = fastrand::Rng::with_seed(6);
    let mut numbers = vec!["1.5".to_owned(); SMOOTH.matches('$').count()];
    let (project, tuned) = serve(&fill(&numbers));
    rest(&tuned);
    let count = compiled(&tuned);
    for edit in 0..24 {
        let place = edit % numbers.len();
        let number = random.f32() * 6.0 - 3.0;
        numbers[place] = match random.u8(..6) {
            0 => format!("{number:.0}.0"),
            1 => format!("{number:e}"),
            _ => format!("{number:.3}"),
        };
        let text = fill(&numbers);
        tuned.save("main.wgsl", &text);
        if edit % 3 == 2 {
            assert!(tuned.frame().distance(&project.render(&["main"])) < 1.01 * BYTE, "edit {edit}: {text}");
        }
        assert_eq!(tuned.get("/api/diagnostics").as_array().map(Vec::len), Some(0), "{text}");
    }
    assert_eq!(compiled(&tuned), count);
}
