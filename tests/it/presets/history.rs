//! Values that were replaced, and `previous`.

use super::*;

#[test]
fn what_a_preset_a_reset_or_an_edited_default_replaces_is_kept_as_previous() {
    let project = project();
    let server = project.write_preset("glow/plain", json!({})).serve(&["--paused"]);
    let replacements: [&dyn Fn(); 3] = [
        &|| _ = apply(&server, "plain"),
        &|| assert_eq!(server.request("DELETE", VALUES, "").status, 200),
        &|| _ = project.write(FILE, SHADER.replace("0.25", "0.125")),
    ];
    for (replace, red) in replacements.into_iter().zip([0.7, 0.8, 0.9]) {
        server.put("/api/params/glow/red", red);
        replace();
        wait_until("the value is replaced", || server.get(VALUES)["red"] != red);
        apply(&server, "previous");
        assert_eq!(server.get(VALUES)["red"], red);
    }
}

#[test]
fn replaced_values_are_kept_outside_the_project_and_outlast_a_run() {
    let project = project();
    for (name, red) in [("dim", 0.125), ("bright", 1.0)] {
        project.write_preset(&format!("glow/{name}"), json!({ "red": red }));
    }
    let server = project.serve(&["--paused"]);
    server.put("/api/params/glow/red", 0.75);
    (0..60).for_each(|round| _ = apply(&server, ["dim", "bright"][round % 2]));
    server.delete(VALUES);
    apply(&server, "dim");
    apply(&server, "previous");
    assert_eq!(server.get(VALUES)["red"], 0.25, "the values just before, though none was set");
    let folder = state_file(&project, "history/glow");
    let history = eventually("the history is saved", || {
        let history = server.get("/api/history/glow");
        let is_saved = folder.join(format!("{}.json", history[0])).exists();
        (is_saved && fs::read_dir(&folder).unwrap().count() == 24).then(|| server.get("/api/history/glow"))
    });
    drop(server);

    let server = project.serve(&["--paused"]);
    assert_eq!(server.get("/api/history/glow"), history);
    let tuned = format!("/api/history/glow/{}", history[23]);
    assert_eq!(server.get(&tuned)["red"], 0.75, "sets that repeat make way first");
    server.post(&format!("{tuned}/apply"), "");
    assert_eq!(server.get(VALUES)["red"], 0.75);
    assert_eq!(fs::read_dir(project.path("presets/glow")).unwrap().count(), 2);
}

#[test]
fn a_preset_called_previous_is_never_overwritten() {
    let server = project().serve(&["--paused"]);
    server.put("/api/params/glow/red", 0.75);
    server.put("/api/presets/glow/previous", "");
    server.put("/api/params/glow/red", 1);
    server.delete(VALUES);
    apply(&server, "previous");
    assert_eq!(server.get(VALUES)["red"], 0.75);
}

#[test]
fn previous_works_where_it_cannot_be_written() {
    let server = project().write("../state", "a file in the folder's place").serve(&["--paused"]);
    server.put("/api/params/glow/red", 1);
    server.delete(VALUES);
    assert_eq!(server.get("/api/presets/glow"), json!(["previous"]));
    apply(&server, "previous");
    assert_eq!(server.get(VALUES)["red"], 1);
}
