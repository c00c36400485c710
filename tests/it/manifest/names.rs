//! A parameter whose name the manifest has another use for.

use super::*;

fn showing(declaration: &str, name: &str) -> String {
    format!(
        "{declaration}\n@group(0) @binding(0) var<uniform> {name}: f32;
        @fragment fn main() -> @location(0) vec4f {{ return vec4f({name}); }}"
    )
}

#[test]
fn a_name_that_one_pass_is_given_is_still_a_parameter_in_another() {
    let manifest = "use = ['lib/surface.toml']
        defaults.blur.resolution = 16
        draw = [{ shader = 'it.wgsl', target = 'mask' }, { group = 'surface' }, { shader = 'it.wgsl' }]";
    for declaration in ["", "/// @range(0, 1)"] {
        let picture = effect(manifest, &showing(declaration, "reach")).render(&["it", "--set", "reach=0.4"]);
        assert_close(picture.centre(), &[0.4], 0.005);
    }
}

#[test]
fn the_library_draws_its_surface_to_targets_of_any_format() {
    let manifest = "use = ['lib/surface.toml']
        defaults = { blur.resolution = 16, shine = 0, color = [0.2, 0.4, 0.6] }
        targets = { picture.format = 'rgba16float', blurred = { format = 'rgba8unorm', size = [4, 4] } }
        draw = [{ shader = 'it.wgsl', target = 'mask' }, { group = 'surface' }]";
    assert_close(effect(manifest, &flat("0, 0, 1")).render(&["it"]).centre(), &[0.2, 0.4, 0.6], 0.005);
}

#[test]
fn a_parameter_that_would_be_hidden_is_refused_with_both_places() {
    for (keys, name, what, place) in [
        ("let.glow = 1\n[[draw]]", "glow", "a `[let]` entry", "effect.toml:1:5"),
        ("[[draw]]\nrepeat = 2", "i", "an index or an argument", "effect.toml:1:1"),
        ("scenes = ['mesh']\n[[draw]]", "mesh_radius", "a scene's number", "effect.toml:1:11"),
    ] {
        let project = effect(&format!("{keys}\nshader = 'it.wgsl'"), &showing("/// @range(0, 1)", name));
        let expected =
            format!("it.wgsl:2:23: `{name}` is a parameter here, but {what} has that name and hides it");
        assert_eq!(project.complaint(EFFECT), expected);
        assert!(stderr(&project.run(&["check", EFFECT])).contains(place));
    }
}

#[test]
fn a_parameter_that_every_pass_sets_has_a_control_only_if_arithmetic_reads_it() {
    for (value, params) in [("0.25", json!({})), ("'glow / 2'", json!({"glow": 0.5}))] {
        let manifest = format!("draw = [{{ shader = 'it.wgsl', values.glow = {value} }}]");
        let server = effect(&manifest, &showing("/// @range(0, 1)", "glow")).serve(&["--effect", "it"]);
        assert_eq!(server.get("/api/params/it"), params);
        assert_close(server.frame().centre(), &[0.25], 0.005);
    }
}

#[test]
fn a_let_entry_called_height_leaves_the_picture_its_own() {
    let picture =
        effect("let.height = 0.5\ndraw = [{ shader = 'it.wgsl' }]", &showing("", "height")).render(&["it"]);
    assert_eq!(picture.height, 48);
    assert_close(picture.centre(), &[0.5], 0.005);
}

#[test]
fn order_brings_parameters_to_the_front() {
    let manifest = "order = ['glow', 'b.y']
        params = { a.type = 'toggle', b.x.type = 'toggle', b.y.type = 'toggle' }
        draw = [{ shader = 'it.wgsl' }]";
    let params = effect(manifest, &showing("", "glow")).serve(&["--effect", "it"]).get("/api/params/it");
    let keys = |group: &Json| group.as_object().unwrap().keys().cloned().collect::<String>();
    assert_eq!([keys(&params), keys(&params["b"])], ["glowba", "yx"]);
}
