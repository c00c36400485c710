//! Each command, and what it says when something is wrong.

use super::*;

fn check(project: &Project, path: &str) -> (Option<i32>, Vec<String>) {
    let output = project.run(&["check", "--json", path]);
    let found: Vec<Json> = serde_json::from_slice(&output.stdout).unwrap();
    let place =
        |found: &Json| format!("{} {}:{}", found["severity"], found["file"], found["line"]).replace('"', "");
    (output.status.code(), found.iter().map(place).collect())
}

#[test]
fn version_and_completions_are_printed() {
    let project = Project::new();
    assert_eq!(stdout(project.run(&["--version"])), format!("cutwater {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(stdout(project.run(&["completions", shell])).contains("controls-only"), "{shell}");
    }
}

#[test]
fn each_slip_gets_one_clear_message() {
    let project = project();
    project
        .write("notes.txt", "")
        .write("torn.json", "{\n  \"red\": 1,\n}")
        .write("bad/config.toml", "\n[server]\nlisen = 1");
    project.write("broken.wgsl", "\nfn (");
    for (line, code, message) in [
        ("rendr glow", 2, "did you mean `render`?"),
        ("liquid", 2, "use `--effect liquid`"),
        ("--hedless", 2, "--headless"),
        ("--size 0x9", 2, "each side must be from 1 to 8192"),
        ("--listen nowhere", 2, "expected a port"),
        ("missing.wgsl", 1, "there is no file or folder `missing.wgsl`"),
        ("notes.txt", 1, "expected a .wgsl, .glsl, .frag or .fs file"),
        ("bad", 1, "config.toml:3:1: error: `server.lisen`"),
        ("--headless --listen 0 --effect glo", 1, "did you mean `glow`?"),
        ("render glo -o a.png", 1, "did you mean `glow`?"),
        ("render broken.wgsl -o a.png", 1, "broken.wgsl:2:4: error: "),
        ("render glow -o a.bmp", 2, "must end in .png"),
        ("render glow -o a.png --frames 5..5", 2, "such as 0..300"),
        ("render glow -o a.png --frames 0..2", 1, "holds one frame"),
        ("render glow -o a.mp4", 1, "--frames"),
        ("render glow -o a.png --time -1", 2, "expected seconds"),
        ("render glow -o a.png --set gren=1", 1, "did you mean `green`?"),
        ("render glow -o a.png --set red=2", 1, "/glow/red"),
        ("render glow -o a.png --params torn.json", 1, "torn.json:3:1: error: trailing comma"),
        ("render glow -o a.png --preset none", 1, "has no preset `none`"),
        ("render glow -o a.png --target none", 1, "none"),
        ("render glow -o notes.txt/a.png", 1, "cannot write `notes.txt/a.png`"),
        ("new notes.txt/inside", 1, "cannot make `notes.txt/inside`"),
        ("copy liquod", 1, "did you mean `liquid`?"),
        ("check ..", 1, "is not a project"),
    ] {
        assert_fails(&project.run_line(line), code, message);
    }
    assert!(!project.path("a.png").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_gpu_check_works_and_the_rest_say_what_is_missing() {
    let project = project();
    let no_driver = [("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json")];
    let run = |line: &str| project.command().envs(no_driver).args(line.split(' ')).output().unwrap();
    stdout(run("check"));
    assert_fails(&run("render glow -o a.png"), 1, "driver");
    assert_fails(&run("--headless --listen 0"), 1, "driver");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_runs_headless_and_hints_at_copy() {
    let project = Project::new();
    let flags = "--listen 0 --size 8x8 --effect liquid --paused".split(' ');
    let server = Server::start(&project, project.command().args(flags));
    let log =
        eventually("a word on the display", || Some(server.log()).filter(|log| log.contains("headless")));
    assert!(log.contains("`cutwater copy liquid`"), "{log}");
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 0, "a run writes nothing in the folder");
}

#[test]
fn the_config_sets_the_start_and_flags_win() {
    let project = project();
    let config = "\u{feff}effect = 'später'\r\n[server]\r\n\tlisten = 0\r\n[window]\r\nheadless = true\r\nsize = '20x10'\r\n[params.\"später\"]\r\nred = 1";
    project.write("config.toml", config).write("shaders/später.wgsl", SHADER);
    let frame = Server::start(&project, &mut project.command()).frame();
    assert_eq!((frame.width, frame.height, frame.centre()[0]), (20, 10, 1.0));
    let frame =
        Server::start(&project, project.command().args(["shaders/glow.wgsl", "--size", "7x5"])).frame();
    assert_eq!((frame.width, frame.height, frame.centre()[0]), (7, 5, 0.0));
}

#[test]
fn new_writes_a_project_that_checks_and_draws() {
    let project = Project::new();
    stdout(project.run(&["new", "my début"]));
    assert_eq!(check(&project, "my début"), (Some(0), vec![]));
    let render = |more: &[&str]| project.render(&[&["ripples", "--project", "my début"], more].concat());
    assert!(render(&[]).distance(&render(&["--preset", "ember"])) > 0.3);

    project.write("my début/shaders/ripples.wgsl", "mine");
    assert_fails(&project.run(&["new", "my début"]), 1, "exists already");
    assert_eq!(fs::read(project.path("my début/shaders/ripples.wgsl")).unwrap(), b"mine");
}

#[test]
fn copy_brings_all_that_an_effect_uses_and_overwrites_nothing() {
    let project = Project::new();
    let builtin = project.render(&["liquid"]);
    let copied = stdout(project.run(&["copy", "liquid"]));
    assert_eq!(project.render(&["liquid"]), builtin);
    let files = project.serve(&["--paused"]).get("/api/effects")[0]["files"].take();
    assert!(files.as_array().unwrap().len() > 2);
    for file in files.as_array().unwrap() {
        let path = format!("shaders/{}", file.as_str().unwrap());
        assert!(project.path(&path).is_file() && copied.contains(&path), "{path}");
    }

    project.write("shaders/liquid/effect.toml", "mine");
    assert_eq!(stdout(project.run(&["copy", "liquid"])), "");
    assert_eq!(fs::read(project.path("shaders/liquid/effect.toml")).unwrap(), b"mine");
}

#[test]
fn check_finds_the_mistakes_of_a_project_or_of_one_file() {
    let project = project();
    assert_eq!(check(&project, "."), (Some(0), vec![]));
    project.write("shaders/duo/effect.toml", "[[draw]]\nshader = 'pass.wgsl'\ntarget = 'nowhere'");
    project.write("shaders/duo/pass.wgsl", SHADER).write("shaders/lib/unused.wgsl", "\n\n\nfn f() { x(); }");
    project.write("config.toml", "[params.glow]\nred = 2\n[params.glo]").write("../loose.wgsl", "\nlet");
    project.write_preset("glow/old", json!({"gone": 1}));
    project.write("presets/stray.wgsl", "let").write("shaders/misnamed/manifest.toml", "");

    let (manifest, preset) = ("error shaders/duo/effect.toml:3", "warning presets/glow/old.json:1");
    let config = ["error config.toml:3", "error config.toml:2"];
    for (path, code, found) in [
        (".", 1, &[config[0], manifest, config[1], preset][..]),
        ("shaders/glow.wgsl", 0, &[]),
        ("shaders/duo/pass.wgsl", 1, &[manifest]),
        ("shaders/lib/unused.wgsl", 1, &["error shaders/lib/unused.wgsl:4"]),
        ("shaders/misnamed", 0, &["warning shaders/misnamed:1"]),
        ("config.toml", 1, &config),
        ("presets", 0, &[preset]),
        ("presets/stray.wgsl", 1, &["error presets/stray.wgsl:1"]),
        ("../loose.wgsl", 1, &["error loose.wgsl:2"]),
    ] {
        let (exit, places) = check(&project, path);
        assert_eq!(json!([exit, places]), json!([code, found]), "{path}");
    }
    let terminal = stderr(&project.run_line("check shaders/duo"));
    assert!(terminal.contains("effect.toml:3:") && terminal.contains("3 | target = 'nowhere'"), "{terminal}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_fixed_name_in_other_capitals_is_not_passed_over() {
    for (file, line) in [
        ("shaders/duo/EFFECT.TOML", &["check"][..]),
        ("shaders/duo/EFFECT.TOML", &["render", "duo", "-o", "a.png"]),
        ("../duo/Effect.toml", &["check", "../duo"]),
        ("Config.toml", &["check"]),
        ("mappings.JSON", &["check"]),
    ] {
        let output = project().write(file, "").run(line);
        let name = file.rsplit('/').next().unwrap();
        let advice = format!("it is named `{name}`; rename it to `{}`", name.to_lowercase());
        assert!(stderr(&output).contains(&advice), "{output:?}");
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn render_lays_values_over_each_other_in_order() {
    let project = project();
    project.write("config.toml", "[params.glow]\nred = 0.2\ngreen = 0.2");
    project.write_preset("glow/p", json!({"green": 0.4}));
    project.write("own.json", r#"{"green": 0.6}"#).write("tree.json", r#"{"glow": {"green": 0.6}}"#);
    for (line, colour) in [
        ("glow", [0.2, 0.2, 0.0]),
        ("shaders/glow.wgsl --preset p", [0.2, 0.4, 0.0]),
        ("glow --preset p --params own.json", [0.2, 0.6, 0.0]),
        ("glow --params tree.json --set blue=bright", [0.2, 0.6, 1.0]),
        ("glow --params own.json --set /glow/green=0.8 --set red=1 --set blue=\"bright\"", [1.0, 0.8, 1.0]),
    ] {
        assert_close(project.render(&line.split(' ').collect::<Vec<_>>()).centre(), &colour, 0.002);
    }
}

#[test]
fn set_takes_a_path_as_the_docs_and_the_arithmetic_spell_it() {
    let project = Project::new();
    project.write(
        "shaders/a.wgsl",
        "struct Lamp { tint: vec4f } struct Rig { lamps: array<Lamp, 2> } struct Params { rig: Rig }
        @group(0) @binding(0) var<uniform> u: Params;
        @fragment fn main() -> @location(0) vec4f { return u.rig.lamps[1].tint; }",
    );
    let sets = ["rig.lamps[1].tint=[1,1,1,1]", "rig.lamps.1.tint.y=0", "rig/lamps/1/tint[2]=0"];
    let args: Vec<_> = ["a"].into_iter().chain(sets.into_iter().flat_map(|set| ["--set", set])).collect();
    assert_eq!(project.render(&args).centre(), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn profile_times_every_pass_and_plays_a_timeline() {
    let project = project();
    let pass = |name: &str, when: &str| {
        format!("[[draw]]\nname = '{name}'\nshader = 'glow.wgsl'\nwhen = '{when}'\n")
    };
    project.write("shaders/duo/effect.toml", pass("always", "1") + &pass("later", "red"));
    project.write("timeline.json", r#"[{"at": 0.1, "path": "red", "value": 1}]"#);
    let profile = |more: &[&str]| {
        stdout(project.run(&[&["profile", "duo", "--size", "32x32", "--frames", "0..8"], more].concat()))
    };

    let figures: Json = serde_json::from_str(&profile(&["--json", "--timeline", "timeline.json"])).unwrap();
    assert!(figures["frame_ms"].as_f64().unwrap() > 0.0 && figures["adapter"] != "", "{figures}");
    assert_eq!(
        json!([figures["passes"][0]["name"], figures["passes"][1]["name"]]),
        json!(["always", "later"])
    );
    let table = profile(&[]);
    assert!(table.contains("always") && table.contains("whole frame") && !table.contains("later"), "{table}");
}
