//! `cutwater import`.

use super::{assert_color, frame};
use crate::support::*;

fn pass(kind: &str, output: Json, inputs: Json, body: &str) -> Json {
    let code = format!("void mainImage(out vec4 o, vec2 p) {{ {body} }}");
    json!({ "type": kind, "name": "", "outputs": [{ "id": output }], "inputs": inputs, "code": code })
}

fn input(channel: u8, kind: &str, id: &str, file: &str) -> Json {
    let sampler = json!({ "filter": "linear", "wrap": "repeat", "vflip": "true", "srgb": "false" });
    json!({ "channel": channel, "type": kind, "id": id, "filepath": file, "sampler": sampler })
}

fn export(title: &str, passes: Json) -> Json {
    json!({ "info": { "id": "abc123", "name": title, "username": "someone", "description": "One\r\nTwo" }, "renderpass": passes })
}

fn plain(title: &str) -> Json {
    export(title, json!([pass("image", json!("4dfGRr"), json!([]), "o = vec4(1);")]))
}

/// What the command printed, and what it warned of.
#[track_caller]
fn import(project: &Project, json: &Json) -> (String, String) {
    project.write("export.json", json.to_string());
    let output = project.run(&["import", "export.json"]);
    let warnings = stderr(&output);
    (stdout(output), warnings)
}

#[test]
fn buffers_run_by_their_ids_in_the_frame_of_the_image() {
    let [a, b] = ["4dXGR8", "XsXGR8"].map(|id| json!([input(0, "buffer", id, "")]));
    let mut passes = json!([
        pass("image", json!("4dfGRr"), b, "o = vec4(READ.xy, iFrame, 0) / 255.;"),
        pass("buffer", json!("XsXGR8"), a.clone(), "o = vec4(10. * READ.x, iFrame, 0, 0);"),
        pass("buffer", json!("4dXGR8"), a, "o = READ + 1.;"),
        { "type": "common", "code": "#define READ texelFetch(iChannel0, ivec2(p), 0)" },
        { "type": "sound", "code": "vec2 mainSound(int n, float t) { return vec2(0); }" },
    ]);
    passes[1]["name"] = "Buffer A".into();
    let project = Project::new();
    let (names, warnings) = import(&project, &export("Toy!", passes));
    assert_eq!((&*names, warnings.matches("is not played").count()), ("toy\n", 1));
    assert_color(frame(&project, 2).centre(), [30, 2, 2]);
    assert!(project.path("shaders/toy/sound.glsl").is_file());
    let manifest = project.read("shaders/toy/effect.toml");
    assert!(
        manifest.starts_with("# Toy!, by someone\n# https://www.shadertoy.com/view/abc123\n"),
        "{manifest}"
    );
}

#[test]
fn cube_a_is_read_in_the_direction_that_it_was_drawn() {
    let body = "vec3 ray = normalize(vec3[](vec3(-3, 1, 2), vec3(1, 3, -2), vec3(2, -1, -3))[int(p.x) % 3]);
        o = vec4(distance(texture(iChannel1, ray).xyz, ray) < .01);";
    let mut cube = pass("cubemap", json!("4dX3Rr"), json!([]), "");
    cube["code"] = "void mainCubemap(out vec4 o, vec2 p, vec3 origin, vec3 ray) { o = vec4(ray, 1); }".into();
    let image = pass("image", json!("4dfGRr"), json!([input(1, "cubemap", "4dX3Rr", "")]), body);
    let project = Project::new();
    import(&project, &export("toy", json!([image, cube])));
    assert!(frame(&project, 0).pixels().all(|pixel| pixel[0] == 1.0));
}

#[test]
fn stock_media_get_stand_ins_unless_the_project_has_them() {
    let inputs = json!([
        input(0, "texture", "Xsf3zn", "/media/a/f735bee5.png"),
        input(1, "volume", "XdX3Rr", "/media/a/aea6b99d.bin"),
        input(2, "cubemap", "XdX3zn", "/media/a/488bd403.jpg"),
    ]);
    let body = "o = vec4(iChannelResolution[0].x - 1., textureSize(iChannel1, 0).z, texture(iChannel2, vec3(1)).a, 0) / 255.;";
    let toy = export("toy", json!([pass("image", json!("4dfGRr"), inputs, body)]));
    let project = Project::new();
    let (_, warnings) = import(&project, &toy);
    assert_eq!(warnings.matches("replaced by `noise`, `sky`").count(), 1, "{warnings}");
    assert_color(frame(&project, 0).centre(), [255, 32, 1]);

    let project = Project::new();
    project.write("media/f735bee5.png", "");
    image::RgbImage::new(5, 5).save(project.path("media/f735bee5.png")).unwrap();
    import(&project, &toy);
    assert_color(frame(&project, 0).centre(), [4, 32, 1]);
}

#[test]
fn live_inputs_become_sources() {
    let inputs = [(0, "keyboard"), (1, "webcam"), (2, "mic")]
        .map(|(channel, kind)| input(channel, kind, "", "/presets/tex00.jpg"));
    let project = Project::new();
    let image = pass("image", json!("4dfGRr"), json!(inputs), "o.xyz = iChannelResolution[int(p.x)];");
    assert_eq!(import(&project, &export("toy", json!([image]))).1, "");
    let manifest = project.read("shaders/toy/effect.toml");
    for source in ["keyboard", "camera", "audio"] {
        assert!(manifest.contains(&format!("file = \"{source}\"")), "{manifest}");
    }
}

#[test]
fn every_layout_is_read() {
    let from_api =
        json!({ "channel": "0", "ctype": "buffer", "id": 257.0, "src": "", "sampler": { "vflip": true } });
    let passes = json!([
        pass("image", json!(37), json!([from_api]), "o = texture(iChannel0, p);"),
        pass("buffer", json!(257), json!([]), "o = vec4(.2);"),
    ]);
    let project = Project::new();
    assert_eq!(import(&project, &json!({ "Shader": export("toy", passes) })).0, "toy\n");
    assert_color(frame(&project, 0).centre(), [51; 3]);
    assert_eq!(import(&project, &json!([plain("a"), { "Shader": plain("b") }])).0, "a\nb\n");
    assert_eq!(import(&project, &json!({ "shaders": [plain("c")] })).0, "c\n");
}

#[test]
fn names_stay_in_the_folder_and_overwrite_nothing() {
    let project = Project::new();
    project.write("shaders/Mine.frag", "").write("shaders/notes/todo.txt", "");
    let titles = ["../../up", "mine", "notes", "coral", "lib", "CON", "雲", "a\"\n[b]", "up"];
    let (names, _) = import(&project, &json!(titles.map(plain)));
    assert_eq!(names, "up\nmine_2\nnotes_2\ncoral_2\nlib_2\ncon_2\nabc123\na_b\nup_2\n");
    stdout(project.run(&["check", "shaders/a_b"]));
}

#[test]
fn what_is_no_export_is_refused_and_leaves_nothing() {
    let project = Project::new();
    let with = |kind, input| export("a", json!([pass(kind, json!(37), json!([input]), "")])).to_string();
    for (file, text, message) in [
        ("a.json", &*with("Image", input(0, "mic", "", "")), "has a pass of an unknown type"),
        ("a.json", &*with("image", input(0, "Buffer", "", "")), "has an input of an unknown type"),
        ("a.json", &*with("image", input(4, "mic", "", "")), "whose `channel` is not 0, 1, 2 or 3"),
        ("a.json", "{", "this is not JSON"),
        ("a.json", "[]", "this is no export from Shadertoy"),
        ("a.json", "[{}]", "this is no export from Shadertoy"),
        ("a.json", &*export("Tune", json!([])).to_string(), "shader 1, \"Tune\", has no Image pass"),
        ("a.json", &*json!(vec![json!({ "renderpass": [] }); 4097]).to_string(), "at most 4096 shaders"),
        ("a.json", r#"{"Error": "Shader not found"}"#, "Shader not found"),
        ("a.frag", "", "needs no import"),
    ] {
        project.write(file, text);
        assert_fails(&project.run(&["import", file]), 1, message);
    }
    assert!(!project.path("shaders").exists());
}

#[test]
fn a_backup_is_imported_less_the_shaders_that_cannot_run() {
    let tune = export("Tune", json!([{ "type": "sound", "code": "" }]));
    let (names, warnings) = import(&Project::new(), &json!([tune, plain("a"), {}, plain("b")]));
    assert_eq!(names, "a\nb\n");
    for skipped in ["shader 1, \"Tune\", has no Image pass, and was skipped", "shader 3 has no Image pass"] {
        assert_eq!(warnings.matches(skipped).count(), 1, "{warnings}");
    }
}
