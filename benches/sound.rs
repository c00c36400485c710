//! What hearing and drivers cost, and how well the beat is found beside aubio's live tracker.
//!
//! For the beats, set `BEAT_CLIPS` to a folder of sound files, each beside a `.beats` file that has a beat's time in
//! seconds at the start of each line. `aubiotrack` is in Debian's `aubio-tools`.

use std::fs::File;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Instant;

use cutwater::params::{Drivers, declared_in};
use cutwater::sound::{Analyser, RATE, STEP_SAMPLES, Signals, Spectra, Track, is_sound};
use cutwater::texture::SoundView;
use serde_json::json;

/// A beat within this many seconds of a listener's is right. The first seconds, in which it is found, do not count.
const TOLERANCE: f64 = 0.07;
const LEAD_IN: f64 = 5.0;

const HOLES: &str = r#"
[params.holes]
type = "list"
item = { position = { type = "vec3" }, radius = { type = "number", range = [0, 2] } }
"#;

/// As a share of one core, with Shadertoy's texture.
fn analysis() -> f64 {
    const SECONDS: usize = 60;
    let mut random = fastrand::Rng::with_seed(1);
    // Bursts of noise, which keep the beat tracker at work.
    let burst =
        |index: usize| (f32::from(random.i16(..)) * (-((index % 20_000) as f32) / 3000.0).exp()) as i16;
    let sound: Vec<_> = (0..SECONDS * RATE as usize).map(burst).collect();
    let (mut analyser, mut spectra, start) = (Analyser::default(), Spectra::default(), Instant::now());
    for step in sound.chunks(STEP_SAMPLES) {
        analyser.hear(step);
        spectra.hear(step);
        black_box((analyser.signals(), analyser.profile(), spectra.image(SoundView::Shadertoy)));
    }
    start.elapsed().as_secs_f64() / SECONDS as f64
}

/// The median milliseconds a step, for a formula of its own on each of 1,000 holes.
fn drivers() -> f64 {
    let mut schema = declared_in("holes", HOLES).unwrap();
    schema.set_default(&json!({ "holes": vec![json!({}); 1000] })).unwrap();
    let formula = |hole| {
        json!(format!("value + 0.1 * audio.bass * sin(time + {hole}) + 0.1 * holes[{hole}].position.x"))
    };
    let formulas = Arc::new((0..1000).map(|hole| (format!("holes/{hole}/radius"), formula(hole))).collect());
    let (drivers, set) = (Drivers::compile(&schema, &[&formulas]), schema.default_value());
    assert_eq!(drivers.formulas.len(), 1000);
    let time = |step: u32| {
        let start = Instant::now();
        black_box(drivers.apply(&set, f64::from(step) / 60.0, &Signals::default()));
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<_> = (0..601).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[300]
}

/// The steps at which a driver would see `beat.count` grow.
fn our_beats(clip: &Path) -> Vec<f64> {
    let track = Track::read(File::open(clip).unwrap()).unwrap();
    let count = |step| track.heard(step).signals.beat.count;
    (1..=track.length())
        .filter(|step| count(*step) > count(step - 1))
        .map(|step| step as f64 / 60.0)
        .collect()
}

/// At the rate and the sizes that it is made for. On clips of 22 kHz its defaults do far worse.
fn aubio_beats(clip: &Path) -> Vec<f64> {
    let output = Command::new("aubiotrack")
        .args("-r 44100 -B 1024 -H 512 -i".split(' '))
        .arg(clip)
        .output()
        .expect("aubiotrack is installed");
    times_in(&String::from_utf8_lossy(&output.stdout))
}

fn times_in(text: &str) -> Vec<f64> {
    text.lines().filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect()
}

/// Each beat that was found can be right for one true beat only.
fn f_measure(found: &[f64], truth: &[f64]) -> f64 {
    let [found, truth] = [found, truth].map(|beats| &beats[beats.partition_point(|time| *time < LEAD_IN)..]);
    let mut rest = found.iter().peekable();
    let is_hit = |time: &&f64| {
        while rest.next_if(|beat| **beat < **time - TOLERANCE).is_some() {}
        rest.next_if(|beat| **beat <= **time + TOLERANCE).is_some()
    };
    2.0 * truth.iter().filter(is_hit).count() as f64 / (found.len() + truth.len()).max(1) as f64
}

/// Our mean F and aubio's.
fn beats(folder: &Path) -> [f64; 2] {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let clips: Vec<_> = files.filter(|path| is_sound(&path.to_string_lossy())).collect();
    let truth = |clip: &Path| times_in(&std::fs::read_to_string(clip.with_extension("beats")).unwrap());
    [our_beats, aubio_beats].map(|find| {
        clips.iter().map(|clip| f_measure(&find(clip), &truth(clip))).sum::<f64>() / clips.len() as f64
    })
}

fn main() -> ExitCode {
    let (share, milliseconds) = (analysis(), drivers());
    println!("analysis: {:.2}% of a core (target: under 2%)", share * 100.0);
    println!("1,000 drivers: {milliseconds:.2} ms a step (target: under 1 ms)");
    let scores = std::env::var_os("BEAT_CLIPS").map(|folder| beats(folder.as_ref()));
    match scores {
        Some([ours, aubio]) => println!("beats: F = {ours:.3}, and aubio's {aubio:.3} (target: 0.62)"),
        None => println!("beats: not measured, since BEAT_CLIPS is not set"),
    }
    let is_met = share < 0.02 && milliseconds < 1.0 && scores.is_none_or(|[ours, _]| ours >= 0.62);
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
