//! The picture and the presets.

use super::*;

#[test]
fn the_liquid_shows_through_glass_tints_its_shadow_and_is_smoothed_by_the_blur() {
    let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 0] });
    let vessel = Vessel::new(json!({ "fill_percent": 50, "color": [1, 0.2, 0.2], "camera": camera }));
    let redness = |pixel: &[f32]| pixel[0] - pixel[1];
    let glass = vessel.frame();
    assert!(redness(glass.at(32, 32)) > 0.2 && redness(glass.at(32, 14)) < 0.05);
    assert!(vessel.raw("floor_light").pixels().any(|light| light[0] > 0.3 && light[1] < 0.1 * light[0]));
    assert_close(vessel.raw("geometry").centre(), &[0.0, 0.0, 1.0, 4.0], 0.01);

    vessel.set(json!({ "blur": { "iterations": 0 } }));
    assert!(vessel.frame() != glass);
    vessel.set(json!({ "shell": "opaque", "shell_color": [0.2, 1, 0.2] }));
    assert!(redness(vessel.frame().at(32, 32)) < -0.2);
}

#[test]
fn every_preset_applies_whole_and_holds_liquid() {
    // A project's copy has its loops guarded, which the built-in effect has not.
    let project = Project::new();
    stdout(project.run(&["copy", "spill"]));
    let vessel = Vessel::in_project(&project, json!({}));
    let presets = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/spill")).unwrap();
    for preset in presets {
        let path = preset.unwrap().path();
        let mut values =
            serde_json::from_slice::<Json>(&std::fs::read(&path).unwrap()).unwrap()["values"].take();
        values["count"] = json!(1000);
        values.as_object_mut().unwrap().entry("mesh").or_insert(json!("cube"));
        vessel.restart(values);
        assert_eq!(vessel.says(), NOTHING, "{path:?}");
        assert!(vessel.particles().len() > 950, "{path:?}");
    }
}
