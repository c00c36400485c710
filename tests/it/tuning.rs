//! Number edits skip the compiler, and draw what a full compile draws.

use crate::shaders::{fragment, save};
use crate::support::*;

fn compiled(server: &Server) -> u64 {
    server.get("/api/status")["compiled"].as_u64().unwrap()
}

fn serve(text: &str) -> (Project, Server) {
    let project = Project::new();
    let server = project.write("shaders/main.wgsl", text).serve(&["--effect", "main"]);
    server.frame();
    (project, server)
}

#[test]
fn from_the_second_edit_of_a_number_nothing_is_compiled() {
    let project = Project::new();
    project.write(
        "shaders/main.wgsl",
        format!("#include \"lib/tint.wgsl\"\n{}", fragment("return vec4f(abs(RED), 0, 0, 1);")),
    );
    project.write("shaders/lib/tint.wgsl", "const RED = 1.0 / 8;");
    let server = project.serve(&["--effect", "main"]);
    let edit = |red: &str| {
        project.write("shaders/lib/tint.wgsl", format!("const RED = {red} / 8;"));
        let expected = red.parse::<f32>().unwrap().abs() / 8.0;
        eventually(red, || ((server.frame().centre()[0] - expected).abs() < 0.01).then_some(()));
        compiled(&server)
    };
    let counts = ["1.0", "2.0", "-3.5", "5e0", ".5", "7."].map(edit);
    // A slow machine may rest for five seconds between two edits, and then compile the plain form once.
    assert!(counts[1] > counts[0] && counts[5] <= counts[1] + 1, "{counts:?}");
}

#[test]
fn after_a_rest_the_plain_pipeline_takes_over() {
    let grey = |level: f32| fragment(&format!("return vec4f({level:?});"));
    let (_project, server) = serve(&grey(0.0));
    let first = compiled(&server);
    save(&server, "main.wgsl", &grey(0.4));
    let lifted = server.frame();
    eventually("the plain pipeline", || (compiled(&server) == first + 2).then_some(()));
    assert_eq!(server.frame(), lifted);
    assert_close(lifted.centre(), &[0.4; 3], 0.001);
}

#[test]
fn a_comment_a_rename_or_an_undo_compiles_nothing() {
    let [first, second] = ["sin", "cos"].map(|wave| fragment(&format!("let wave = {wave}(p); return wave;")));
    let (_project, server) = serve(&first);
    let before = server.frame();
    save(&server, "main.wgsl", &second);
    assert_ne!(server.frame(), before);
    let count = compiled(&server);
    for text in [format!("// Waves.\n{second}"), second.replace("wave", "ripple"), first] {
        save(&server, "main.wgsl", &text);
    }
    assert_eq!((server.frame(), compiled(&server)), (before, count));
}

#[test]
fn an_edit_compiles_only_the_passes_that_it_reaches() {
    let project = Project::new();
    let pass = |entry| format!("[[draw]]\nshader = 'both.wgsl'\nentry = '{entry}'\nblend = 'add'\n");
    project.write("shaders/two/effect.toml", pass("red") + &pass("green"));
    let text = |red: &str| {
        format!(
            "@fragment fn red() -> @location(0) vec4f {{ return vec4f({red}, 0, 0, 0); }}
            @fragment fn green() -> @location(0) vec4f {{ return vec4f(vec2f(0, 1), 0, 1); }}"
        )
    };
    let server = project.write("shaders/two/both.wgsl", text("0")).serve(&["--effect", "two"]);
    server.frame();
    let count = compiled(&server);
    save(&server, "two/both.wgsl", &text("length(vec2f(0, 1))"));
    assert_close(server.frame().centre(), &[1.0, 1.0, 0.0], 0.0);
    assert_eq!(compiled(&server), count + 1);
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
            sum[i] += ripple(at) * array(0.2, $ / 8.0, 0.3)[i] + pow(at.x * $ / 9.0, 2.0);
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
    let ((_tuned_project, tuned), (_plain_project, plain)) = (serve(&fill(&numbers)), serve(&fill(&numbers)));
    let (mut place, mut skipped) = (0, 0);
    for edit in 0..48 {
        place = (place + usize::from(edit % 4 == 3)) % numbers.len();
        let number = random.f32() * 6.0 - 3.0;
        numbers[place] = match random.u8(..6) {
            0 => format!("{number:.0}"),
            1 => format!("{number:e}"),
            _ => format!("{number:.3}"),
        };
        let (text, count) = (fill(&numbers), compiled(&tuned));
        save(&tuned, "main.wgsl", &text);
        // New code each time makes this one compile in full.
        save(&plain, "main.wgsl", &format!("{text} fn unused{edit}() {{}}"));
        assert!(tuned.frame().distance(&plain.frame()) < 1.01 / 255.0, "edit {edit}: {text}");
        assert_eq!(tuned.get("/api/diagnostics").as_array().map(Vec::len), Some(0), "{text}");
        skipped += usize::from(compiled(&tuned) == count);
    }
    assert!(skipped >= 16, "only {skipped} edits skipped the compiler");
}
