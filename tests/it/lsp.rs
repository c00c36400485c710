//! The language server, in a real editor.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

const SHADER: &str = "#include \"lib/hash.wgsl\"
#include \"lib/shade.wgsl\"

@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let tint = shade(random(u32(uv.x)));
    return vec4f(tint, 1);
}
";

const SHADE: &str = "// Not about it.

/// From night to day.
fn shade(light: f32) -> vec3f {
    return vec3f(light);
}
";

#[test]
fn neovim_shows_mistakes_definitions_and_types() {
    let project = Project::new();
    project.write("shaders/a b é.wgsl", SHADER).write("shaders/lib/shade.wgsl", SHADE);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/lsp.lua");
    let output = project
        .program("nvim")
        .args(["--headless", "--clean", "-n", "shaders/a b é.wgsl", "-S", script])
        .env("CUTWATER", env!("CARGO_BIN_EXE_cutwater"))
        .envs(["HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, project.state())))
        .output()
        .expect("this test needs Neovim");
    let mut seen: Json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let line = seen["built_in"]["line"].take();
    assert!(line.as_str().is_some_and(|line| line.starts_with("fn random(")), "{seen}");
    let expected = json!({
        "mistake": "missing",
        "own": { "file": "shade.wgsl", "word": "shade", "line": "fn shade(light: f32) -> vec3f {" },
        "built_in": { "file": "hash.wgsl", "word": "random", "line": null },
        "include": { "file": "shade.wgsl", "word": "Not", "line": "// Not about it." },
        "function_hover": "```\nfn shade(light: f32) -> vec3f\n```\n\nFrom night to day.",
        "value_hover": "```\nlet tint = shade(random(u32(uv.x)))\n```\n\nType: `vec3<f32>`",
    });
    assert_eq!(seen, expected);
    assert_eq!(project.read("shaders/a b é.wgsl"), SHADER);
}

#[test]
fn only_the_last_of_a_run_of_changes_is_checked() {
    const CHANGES: usize = 200;
    let project = Project::new();
    project.write("shaders/a.wgsl", "");
    let document = json!({ "uri": format!("file://{}", project.path("shaders/a.wgsl").display()) });
    let change = json!({ "textDocument": document, "contentChanges": [{ "text": "oops" }] });
    let start =
        [json!({ "id": 1, "method": "initialize", "params": {} }), json!({ "method": "initialized" })];
    let changes = vec![json!({ "method": "textDocument/didChange", "params": change }); CHANGES];
    let framed = |message: Json| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len());

    let mut server =
        project.command().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    input.write_all(start.into_iter().chain(changes).map(framed).collect::<String>().as_bytes()).unwrap();
    // Its answer comes after all that the changes have caused so far.
    input.write_all(framed(json!({ "id": 2, "method": "shutdown" })).as_bytes()).unwrap();
    input.write_all(framed(json!({ "method": "exit" })).as_bytes()).unwrap();
    let said = stdout(server.wait_with_output().unwrap());
    assert!(said.contains(r#""id":2"#) && said.matches("publishDiagnostics").count() < CHANGES / 2, "{said}");
}
