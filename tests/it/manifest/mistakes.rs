//! Each mistake in a manifest, beside the whole message that it gets.

use super::passes::effect;
use crate::support::*;

const SHADER: &str = "@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> cells: array<f32>;
/// @range(0, 1)
@group(0) @binding(2) var<uniform> amount: f32;
@fragment fn plain() -> @location(0) vec4f { return vec4f(amount); }
@fragment fn copy() -> @location(0) vec4f { return textureLoad(source, vec2(0), 0); }
@compute @workgroup_size(1) fn grow() { cells[0] += 1; }
";

const PLAIN: &str = "[[draw]]\nshader = 'it.wgsl'\nentry = 'plain'\n";

fn first_diagnostic(manifest: &str) -> String {
    let output = effect(manifest, SHADER).run(&["check", "--json"]);
    let diagnostics: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let [file, line, column, message] = ["file", "line", "column", "message"].map(|key| &diagnostics[0][key]);
    let file = file
        .as_str()
        .unwrap_or_else(|| panic!("no diagnostic for\n{manifest}"))
        .trim_start_matches("shaders/it/");
    format!("{file}:{line}:{column}: {}", message.as_str().unwrap())
}

#[test]
fn each_names_its_line_and_its_cause() {
    let cases = [
        ("", "effect.toml:1:1: this effect has no passes; add a `[[draw]]` with a `shader`"),
        ("[[draw]]\nshader = 'gone.wgsl'", "effect.toml:2:10: there is no file `gone.wgsl`"),
        (
            "[[draw]]\nshader = '../../../x.wgsl'",
            "effect.toml:2:10: `../../../x.wgsl` is outside the project; give a relative path that stays inside it",
        ),
        (
            "[[draw]]\nshader = 'it.wgsl'",
            "effect.toml:1:1: choose one of the entry points `plain`, `copy` with `entry` in an `effect.toml`",
        ),
        (
            "[[draw]]\nname = 'idle'",
            "effect.toml:1:1: a pass takes exactly one of `shader`, `zero`, `group` and `passes`",
        ),
        (
            "scenes = ['sky']",
            "effect.toml:1:11: there is no scene `sky`; the scenes are balls, bodies, camera, mesh, slosh",
        ),
        ("{PLAIN}target = 'pictur'", "effect.toml:4:10: nothing is called `pictur`; did you mean `picture`?"),
        (
            "{PLAIN}when = 'amuont > 0'",
            "effect.toml:4:8: `amuont` is not a number that this effect knows; did you mean `amount`?",
        ),
        ("{PLAIN}repeat = '2 +'", "effect.toml:4:10: expected a number or a name at the end"),
        ("{PLAIN}[defaults]\namount = nan", "effect.toml:5:10: expected a finite number"),
        ("{PLAIN}repeat = 1e12", "effect.toml:4:10: a phase runs at most 65536 passes"),
        ("{PLAIN}values = { amont = 1 }", "effect.toml:4:20: no shader of this pass uses `amont`"),
        (
            "{PLAIN}[targets.big]\nsize = [9000, 1]",
            "effect.toml:5:8: a side of `big` comes to 9000, and must be from 0 to 8192",
        ),
        (
            "groups.again = [{ group = 'again' }]\ndraw = [{ group = 'again' }]",
            "effect.toml:1:17: passes nest at most 32 deep and number at most 4096",
        ),
        (
            "targets.source = {}\ndraw = [{ shader = 'it.wgsl', entry = 'copy', target = 'source' }]",
            "effect.toml:2:9: this pass reads `source` before any draw pass has written it",
        ),
        (
            "buffers.cells = {}\nstep = [{ shader = 'it.wgsl', threads = 1 }]\ndraw = [{ zero = 'cells' }]",
            "effect.toml:3:18: a draw pass writes `cells`, which `reset` or `step` keeps from frame to frame",
        ),
        (
            "buffers.cells = { levels = 2 }\nstep = [{ shader = 'it.wgsl', threads = 1, bind = { cells = 'cells[2]' } }]",
            "effect.toml:2:61: `cells` has 2 levels, so there is no `cells[2]`",
        ),
        (
            "buffers.source = {}\ndraw = [{ shader = 'it.wgsl', entry = 'copy' }]",
            "it.wgsl:1:23: `source` is a buffer, which does not fit the variable `source`",
        ),
    ];
    let wrong = cases.iter().filter_map(|(manifest, expected)| {
        let actual = first_diagnostic(&manifest.replace("{PLAIN}", PLAIN));
        (actual != *expected).then(|| format!("expected {expected}\n     got {actual}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_misspelt_key_is_named() {
    let message = first_diagnostic(&format!("{PLAIN}blnd = 'add'"));
    assert!(message.starts_with("effect.toml:4:1: unknown field `blnd`"), "{message}");
}

#[test]
fn two_owners_of_a_parameter_are_both_named() {
    let output = effect(&format!("{PLAIN}[params.amount]\ntype = 'toggle'"), SHADER).run(&["check"]);
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(text.contains("effect.toml:4:") && text.contains("it.wgsl:4:"), "{text}");
}

#[test]
fn a_manifest_means_the_same_however_it_was_saved() {
    let clean = format!("[defaults]\namount = 1.0\n{PLAIN}clear = [0.0, 0.0, 0.0, 1.0]\n");
    let windows =
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(" = ", "\t=\t").replace(".0", ""));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for manifest in [clean.into_bytes(), windows.into_bytes(), utf16] {
        let project = effect("", SHADER);
        assert_close(
            project.write("shaders/it/effect.toml", manifest).render(&["it"]).centre(),
            &[1.0; 4],
            0.0,
        );
    }
}
