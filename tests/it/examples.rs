//! The built-in effects' reference pictures and presets.

use std::fs;
use std::path::Path;

use crate::support::*;

/// Drivers differ in `sin` and `pow`. That moves colours by a step or two, and a few edges by a pixel.
const MEAN_TOLERANCE: f32 = 1.5 * BYTE;
const HIGH_TOLERANCE: f32 = 16.0 * BYTE;
const HIGH_PERCENTILE: usize = 99;

/// To accept a new look, copy the picture that the failure names over its reference.
#[track_caller]
fn matches_reference(effect: &str, flags: &[&str]) {
    let drawn = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{effect}.png"));
    let reference = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/references/{effect}.png"));
    let render = ["render", effect, "--size", "128x72", "-o", drawn.to_str().unwrap()];
    stdout(Project::new().run(&[&render, flags].concat()));

    let [new, old] = [&drawn, &reference].map(|path| Image::decode(&fs::read(path).unwrap()));
    assert_eq!((new.width, new.height), (old.width, old.height));
    let (mean, high) = differences(&new, &old);
    let is_close = mean <= MEAN_TOLERANCE && high <= HIGH_TOLERANCE;
    assert!(is_close, "{drawn:?} is off {reference:?} by {mean} on average, and {high} in its worst pixels");
}

/// The mean and a high percentile, over pixels, of the largest difference in any channel.
fn differences(a: &Image, b: &Image) -> (f32, f32) {
    let largest = |(a, b): (&[f32], &[f32])| a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    let mut all: Vec<f32> = a.pixels().zip(b.pixels()).map(largest).collect();
    all.sort_by(f32::total_cmp);
    (all.iter().sum::<f32>() / all.len() as f32, all[all.len() * HIGH_PERCENTILE / 100])
}

#[test]
fn lantern_matches_its_reference() {
    matches_reference("lantern", &["--time", "3"]);
}

#[test]
fn coral_matches_its_reference() {
    matches_reference("coral", &["--time", "1.5", "--set", "rows=90"]);
}

#[test]
fn silk_matches_its_reference() {
    matches_reference("silk", &["--time", "0.5", "--set", "count=30000"]);
}

#[test]
fn mosaic_matches_its_reference() {
    matches_reference("mosaic", &["--time", "1", "--set", "tiles=16"]);
}

#[test]
fn after_six_days_every_frame_still_moves_and_the_wrap_does_not_show() {
    for effect in ["lantern", "mosaic"] {
        let project = Project::new();
        let at = |time: f64| project.render(&[effect, "--time", &(6.0 * 86400.0 + time).to_string()]);
        let [before, wrap, after] = [-1.0 / 60.0, 0.0, 1.0 / 60.0].map(at);
        let (across, next) = (differences(&before, &wrap).0, differences(&wrap, &after).0);
        assert!(next > 0.0 && across < 2.0 * next, "{effect} moves by {across}, then by {next}");
    }
}

#[test]
fn every_preset_applies_whole_and_changes_the_picture() {
    let server = Project::new().serve(&["--effect", "cut", "--paused"]);
    for effect in ["cut", "bottle", "cut_classic", "liquid"] {
        server.switch(effect);
        let plain = server.frame();
        let names = server.get(&format!("/api/presets/{effect}"));
        assert_ne!(names, json!([]));
        for name in names.as_array().unwrap().iter().filter_map(Json::as_str) {
            assert_eq!(server.post(&format!("/api/presets/{effect}/{name}/apply"), "")["skipped"], json!([]));
            assert!(server.frame().distance(&plain) > 0.1, "{effect}/{name}");
            let diagnostics = server.get("/api/diagnostics");
            let messages: Vec<_> = diagnostics.as_array().unwrap().iter().map(|it| &it["message"]).collect();
            let silence = (name == "dance").then_some("this effect reacts to sound, and hears none");
            assert_eq!(json!(messages), json!(silence.as_slice()), "{effect}/{name}");
        }
    }
}
