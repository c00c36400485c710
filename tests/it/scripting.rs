//! Runs the examples of docs/scripting.md as they are written, but for the ports.

use std::process::Command;

use crate::support::*;

const PAGE: &str = include_str!("../../docs/scripting.md");

fn run_examples(language: &str, interpreter: &[&str]) -> (Project, Server) {
    let project = Project::new();
    // Makes curl fail on an error's status, which it otherwise just prints.
    project.write(".curlrc", "fail\nsilent\nshow-error\n");
    let server = project.serve(&["--osc", "0"]);
    let address = server.url.replace("http://127.0.0.1", "localhost");

    let page = PAGE.replace("\r\n", "\n");
    let examples: Vec<_> =
        page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(examples.len() >= 2, "the page has lost its {language} examples");
    for example in examples {
        let script = example
            .replace("localhost:7878", &address)
            .replace("9000)", &format!("{})", server.osc_address().port()));
        let mut command = Command::new(interpreter[0]);
        command.args(&interpreter[1..]).arg(&script).current_dir(project.root());
        let output = command.env("CURL_HOME", project.root()).env("no_proxy", "*").output().unwrap();
        assert!(output.status.success(), "{script}\n{}", stderr(&output));
    }
    (project, server)
}

#[test]
fn the_curl_examples_work() {
    let (project, server) = run_examples("sh", &["sh", "-ec"]);
    assert_eq!(project.image("now.png").width, 64);
    assert_eq!(server.get("/api/params/liquid/blur/spread"), 0.6);
    assert_eq!(server.get("/api/params/cut/holes/0"), {
        let mut hole = server.get("/api/schema/cut")["properties"]["holes"]["items"]["default"].take();
        (hole["position"], hole["radius"]) = (json!([0, 0.2, 0.8]), json!(0.45));
        hole
    });
    assert!(
        project.path("presets/cut/opening.json").exists() && project.path("shaders/lib/noise.wgsl").exists()
    );
}

#[test]
fn the_python_examples_work() {
    let (project, server) = run_examples("python", &["python3", "-Ic"]);
    assert_eq!(server.get("/api/params/cut/holes").as_array().unwrap().len(), 12);
    assert_ne!(project.image("drill-00.png").values, project.image("drill-11.png").values);
    server.wait_for("/api/params/cut/fill_percent", 62.5);
}
