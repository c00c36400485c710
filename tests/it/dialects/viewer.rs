//! The Book of Shaders, glslViewer and glslsandbox; and Shadertoy shaders from editors' plug-ins.

use super::{assert_color, frame, project_with};
use crate::support::*;

#[test]
fn a_book_shader_is_upright_and_knows_the_time() {
    let text = "#ifdef GL_ES\nprecision mediump float;\n#endif
        uniform vec2 u_resolution; uniform float u_time; varying vec2 v_texcoord;
        void main() { gl_FragColor = vec4(step(.5, gl_FragCoord.y / u_resolution.y), step(.5, v_texcoord.y), u_time, 0); }";
    let picture = frame(&project_with("toy.frag", text), 12);
    assert_color(picture.at(0, 0), [255, 255, 51]);
    assert_color(picture.at(0, 3), [0, 0, 51]);
}

#[test]
fn the_mouse_counts_from_the_bottom_left() {
    let text = "uniform vec2 u_mouse, u_resolution, mouse; out vec4 color;
        void main() { color = vec4(u_mouse / u_resolution, mouse.y, 1); }";
    let server = project_with("toy.frag", text).serve(&["--effect", "toy"]);
    server.socket().point([0.25, 0.25], false);
    assert_color(server.frame().centre(), [64, 191, 191]);
}

#[test]
fn a_texture_is_a_parameter_that_starts_as_the_file_in_its_comment() {
    let text = "uniform sampler2D u_tex0; // flag.png\nuniform vec2 u_tex0Resolution; uniform sampler2D u_tex1;
        uniform sampler2D u_tex2; /// @default(wood)
        void main() { gl_FragColor = vec4(texture2D(u_tex0, vec2(.5, .9)).r, u_tex0Resolution / 255., texture2D(u_tex1, vec2(0)) * texture2D(u_tex2, vec2(0))); }";
    let project = project_with("toy.frag", text);
    let flag = image::RgbImage::from_fn(3, 5, |_, y| [255 * u8::from(y == 0), 0, 0].into());
    flag.save(project.path("shaders/flag.png")).unwrap();
    assert_color(frame(&project, 0).centre(), [255, 3, 5]);
    let values = project.serve(&["--effect", "toy"]).get("/api/params/toy");
    assert_eq!(values, json!({ "u_tex0": "shaders/flag.png", "u_tex1": "test_card", "u_tex2": "wood" }));
}

#[test]
fn buffers_are_drawn_by_the_same_file() {
    let text =
        "uniform sampler2D u_buffer0; // 2x1\nuniform sampler2D u_doubleBuffer0; uniform vec2 u_resolution;
        void main() {
        #if defined(BUFFER_0)
            gl_FragColor = vec4(u_resolution.x);
        #elif defined(DOUBLE_BUFFER_0)
            gl_FragColor = texture2D(u_doubleBuffer0, vec2(.5)) + texture2D(u_buffer0, vec2(.5));
        #else
            gl_FragColor = 10. * texture2D(u_doubleBuffer0, vec2(.5)) / 255.;
        #endif
        }";
    assert_color(frame(&project_with("toy.frag", text), 2).centre(), [60; 3]);
}

#[test]
fn a_shader_reads_its_last_frame() {
    let sandbox = "uniform sampler2D backbuffer; varying vec2 surfacePosition;
        void main(void) { gl_FragColor = texture2D(backbuffer, vec2(.9)) + .2 * step(0., surfacePosition.y); }";
    let plug_in =
        "#iChannel0 \"self\"\n#iChannel0::WrapMode \"Repeat\"\n#iUniform float gain = 0.2 in { 0.0, 1.0 }
        void mainImage(out vec4 o, vec2 p) { o = texture2D(iChannel0, p / iResolution.xy) + gain; }";
    assert_color(frame(&project_with("toy.frag", sandbox), 2).at(0, 0), [153; 3]);
    assert_color(frame(&project_with("toy.glsl", plug_in), 2).centre(), [153; 3]);
}

#[test]
fn a_channel_from_elsewhere_is_explained() {
    let project = project_with(
        "toy.glsl",
        "\n#iChannel1 \"https://example.com/a.png\"\nvoid mainImage(out vec4 o, vec2 p) {}",
    );
    assert_eq!(
        project.complaint("shaders/toy.glsl"),
        "toy.glsl:2:11: a channel here is \"self\", or an image beside the shader"
    );
}

#[test]
fn of_two_entry_points_the_last_is_called() {
    let text =
        "uniform vec2 iResolution; void mainImage(out vec4 o, vec2 p) { o = vec4(iResolution / 255., 0, 1); }
        void main() { mainImage(gl_FragColor, gl_FragCoord.xy); gl_FragColor.b = 1.; }";
    assert_color(frame(&project_with("toy.frag", text), 0).centre(), [8, 4, 255]);
}
