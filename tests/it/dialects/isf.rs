//! The Interactive Shader Format.

use super::{assert_color, frame, project_with};
use crate::support::*;

fn isf(header: Json, code: &str) -> Project {
    project_with("toy.fs", &format!("/*{header}*/\n{code}"))
}

/// Red in its top half.
fn save_flag(project: &Project, path: &str) {
    let flag = image::RgbImage::from_fn(64, 32, |_, y| [255 * u8::from(y < 16), 0, 0].into());
    flag.save(project.path(path)).unwrap();
}

#[test]
fn inputs_become_typed_controls() {
    let inputs = json!([
        { "NAME": "time", "TYPE": "float", "LABEL": "Speed @ rest", "MIN": 0, "MAX": "2", "DEFAULT": 0.2 },
        { "NAME": "on", "TYPE": "bool", "DEFAULT": 1 },
        { "NAME": "kick", "TYPE": "event" },
        { "NAME": "mode", "TYPE": "long", "VALUES": [10, 30], "LABELS": ["Soft (slow)", "Hard, fast"], "DEFAULT": 30 },
        { "NAME": "iMouse", "TYPE": "point2D", "MIN": [0, -1], "MAX": [1, 1], "DEFAULT": [0, 0.4] },
        { "NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0, 1] },
    ]);
    let code =
        "void main() { gl_FragColor = vec4(on ? time : 0., float(mode) / 255., tint.b * iMouse.y, tint.a); }";
    let server = isf(json!({ "INPUTS": inputs }), code).serve(&["--effect", "toy"]);
    let values = json!({ "time": 0.2, "on": true, "kick": false, "mode": "Hard fast", "iMouse": [0, 0.4], "tint": [0, 0, 1, 1] });
    assert_eq!(server.get("/api/params/toy"), values);
    let schema = &server.get("/api/schema/toy")["properties"];
    assert_eq!((&schema["time"]["maximum"], &schema["tint"]["x-control"]), (&json!(2), &json!("color")));
    assert_color(server.frame().centre(), [51, 30, 102]);
    server.patch("/api/params/toy", json!({ "mode": "Soft [slow]", "on": false }));
    assert_color(server.frame().centre(), [0, 10, 102]);
}

#[test]
fn an_event_fires_for_one_frame_each_time_that_it_is_turned_on() {
    let header = json!({
        "INPUTS": [{ "NAME": "kick", "TYPE": "event" }],
        "PASSES": [{ "TARGET": "count", "PERSISTENT": true }, {}],
    });
    let code = "void main() {
        float before = IMG_THIS_PIXEL(count).r;
        gl_FragColor = vec4(PASSINDEX == 0 ? before + float(kick) / 5. : before, kick, 0, 1); }";
    let project = isf(header, code);
    let server = project.serve(&["--effect", "toy", "--paused"]);
    for (is_on, expected) in [
        (false, [0, 0, 0]),
        (true, [51, 255, 0]),
        (true, [51, 0, 0]),
        (false, [51, 0, 0]),
        (true, [102, 255, 0]),
    ] {
        server.patch("/api/params/toy", json!({ "kick": is_on }));
        server.step(1);
        assert_color(server.frame().centre(), expected);
    }
}

#[test]
fn a_filter_gets_its_image_at_the_size_of_the_picture() {
    let header = json!({
        "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }],
        "IMPORTED": { "flag": { "PATH": "flag.png" } },
    });
    let code = "void main() {
        float both = IMG_PIXEL(inputImage, gl_FragCoord.xy).r * IMG_THIS_PIXEL(flag).r;
        gl_FragColor = vec4(both, IMG_SIZE(inputImage).x / 255., _flag_imgRect.z / 255., 1); }";
    let project = isf(header, code);
    save_flag(&project, "shaders/flag.png");
    let picture = project.render(&["toy", "--size", "16x8", "--set", "inputImage=shaders/flag.png"]);
    assert_color(picture.at(3, 1), [255, 16, 64]);
    assert_color(picture.at(3, 6), [0, 16, 64]);
}

#[test]
fn passes_draw_to_targets_of_their_own_sizes() {
    let header = json!({
        "INPUTS": [{ "NAME": "shrink", "TYPE": "long", "VALUES": [1, 3], "DEFAULT": 3 }],
        "PASSES": [{ "TARGET": "small", "WIDTH": "$WIDTH / $shrink", "HEIGHT": 1, "FLOAT": true }, { "TARGET": "last" }],
    });
    let code = "void main() {
        gl_FragColor = PASSINDEX == 0 ? vec4(RENDERSIZE, 7, 255) : IMG_THIS_NORM_PIXEL(small) / 255. + IMG_THIS_PIXEL(last); }";
    assert_color(frame(&isf(header, code), 0).centre(), [2, 1, 7]);
}

#[test]
fn persistent_buffers_last_in_both_versions() {
    let code = "void main() {
        vec4 old = IMG_NORM_PIXEL(sum, vv_FragNormCoord);
        gl_FragColor = PASSINDEX == 0 ? old + .2 : vec4(old.r, float(FRAMEINDEX) / 255., TIME / TIMEDELTA / 255., 1); }";
    for header in [
        json!({ "PASSES": [{ "TARGET": "sum", "PERSISTENT": true }, {}] }),
        json!({ "PERSISTENT_BUFFERS": ["sum"], "PASSES": [{ "TARGET": "sum" }, {}] }),
    ] {
        assert_color(frame(&isf(header, code), 2).centre(), [153, 2, 2]);
    }
}

#[test]
fn a_vertex_shader_moves_the_corners_and_hands_on_varyings() {
    let code = "varying mat2 turn; varying vec2 taps[2];
        void main() { gl_FragColor = vec4(taps[1].y, turn[1][0], step(.5, isf_FragNormCoord.y), 1); }";
    let project = isf(json!({ "INPUTS": [{ "NAME": "reach", "TYPE": "float", "DEFAULT": 0.2 }] }), code);
    let vertex = "out float unread; out vec2 taps[2]; out mat2 turn;
        void main() {
            isf_vertShaderInit();
            gl_Position.x = min(gl_Position.x, 0.);
            taps[1] = vec2(reach);
            turn = mat2(0, 0, RENDERSIZE.x / 255., 0);
        }";
    project.write("shaders/toy.vs", vertex);
    let picture = frame(&project, 0);
    assert_color(picture.at(0, 0), [51, 8, 255]);
    assert_color(picture.at(3, 3), [51, 8, 0]);
    assert_color(picture.at(4, 0), [0; 3]);

    project.write("shaders/toy.vs", vertex.replace("vec2(reach)", "vec2(rech)"));
    assert_eq!(
        project.complaint("shaders/toy.fs"),
        "toy.vs:5:28: `rech` is not declared; did you mean `reach`?"
    );
}

#[test]
fn what_is_transparent_is_shown_over_black_unless_alpha_is_kept() {
    let project = project_with(
        "toy.fs",
        "/*{ \"CREDIT\": \"two\nlines\", }*/ void main() { gl_FragColor = vec4(3, 1, 1, .2); }",
    );
    assert_color(frame(&project, 0).centre(), [51; 3]);
    assert_close(project.render(&["toy", "--size", "2x2", "--alpha"]).centre(), &[1.0, 1.0, 1.0, 0.2], 0.005);
}

#[test]
fn a_comment_that_speaks_of_the_header_is_not_the_header() {
    let header = json!({ "INPUTS": [{ "NAME": "level", "TYPE": "float", "DEFAULT": 0.5 }] });
    let text =
        format!("/* Edit \"INPUTS\" below */\n/*{header}*/ void main() {{ gl_FragColor = vec4(level); }}");
    let server = project_with("toy.fs", &text).serve(&["--effect", "toy"]);
    assert_eq!(server.get("/api/params/toy"), json!({ "level": 0.5 }));
}

#[test]
fn mistakes_in_the_header_are_placed() {
    for (header, expected) in [
        ("{\n\"INPUTS\": [}", "2:12: the ISF header is not JSON: expected value"),
        ("\n// Mine\n{\"INPUTS\": []}", "2:1: the ISF header is not JSON: expected value"),
        ("{\"INPUTS\": [\n{\"NAME\": \"a b\"}]}", "2:11: `a b` cannot be a name in GLSL"),
        ("{\"INPUTS\": [\n{\"NAME\": \"a\", \"TYPE\": \"text\"}]}", "2:11: `text` is not a type of input"),
        ("{\"IMPORTED\": {\n\"a\": {\"PATH\": []}}}", "2:2: `a` needs a `PATH` of one flat image"),
        ("{\"IMPORTED\": {\"a\":\n{\"PATH\": \"gone.png\"}}}", "2:11: there is no file `gone.png`"),
    ] {
        let project = project_with(
            "toy.fs",
            &format!("/*{header}*/ void main() {{ gl_FragColor = IMG_THIS_PIXEL(a); }}"),
        );
        let said = project.complaint("shaders/toy.fs");
        assert!(said.starts_with(&format!("toy.fs:{expected}")), "{said}");
    }
}

#[test]
fn a_target_or_an_image_may_be_called_picture() {
    let code = "void main() { gl_FragColor = vec4(IMG_THIS_NORM_PIXEL(picture).r + .2, 0, 0, 1); }";
    for (header, red) in [
        (json!({ "PASSES": [{ "TARGET": "picture", "WIDTH": 2 }, {}] }), 102),
        (json!({ "PASSES": [{ "TARGET": "picture", "PERSISTENT": true }] }), 153),
        (json!({ "IMPORTED": { "picture": { "PATH": "flag.png" } } }), 255),
    ] {
        let project = isf(header, code);
        save_flag(&project, "shaders/flag.png");
        assert_color(frame(&project, 2).at(0, 0), [red, 0, 0]);
    }
    let project = isf(json!({ "INPUTS": [{ "NAME": "picture", "TYPE": "image" }] }), code);
    assert_color(project.render(&["toy", "--size", "2x2", "--set", "picture=black"]).centre(), [51, 0, 0]);
}
