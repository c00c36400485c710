use std::f32::consts::TAU;

use proptest::prelude::*;

use super::*;

fn tone(hertz: f32, amplitude: f32, seconds: f32) -> Vec<i16> {
    let count = (seconds * RATE as f32) as usize;
    (0..count)
        .map(|index| quantize(amplitude * (TAU * (hertz * index as f32 / RATE as f32).fract()).sin()))
        .collect()
}

/// A thump on each beat over faint noise, and a tick between them.
fn drums(bpm: f32, seconds: f32) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(1);
    let sample = |index: usize| {
        let time = index as f32 / RATE as f32;
        let (since_beat, since_tick) = (time % (60.0 / bpm), (time + 30.0 / bpm) % (60.0 / bpm));
        let noise = random.f32() - 0.5;
        let thump = (-since_beat * 25.0).exp() * (0.6 * (TAU * 70.0 * since_beat).sin() + 0.3 * noise);
        quantize(thump + noise * (0.004 + 0.03 * (-since_tick * 80.0).exp()))
    };
    (0..(seconds * RATE as f32) as usize).map(sample).collect()
}

fn by_step(samples: &[i16]) -> Vec<Signals> {
    let mut analyser = Analyser::default();
    let hear = |step| {
        analyser.hear(step);
        analyser.signals()
    };
    samples.chunks(STEP_SAMPLES).map(hear).collect()
}

fn last(samples: &[i16]) -> Signals {
    *by_step(samples).last().unwrap()
}

#[test]
fn a_tone_fills_its_own_band_however_loud_it_is() {
    for amplitude in [0.02, 0.9] {
        for (hertz, band) in [(60.0, 0), (1000.0, 1), (8000.0, 2)] {
            let Audio { level, bass, mid, high, onset } = last(&tone(hertz, amplitude, 1.0)).audio;
            assert!(level > 0.85 && onset < 0.01, "{hertz} Hz: level {level}, onset {onset}");
            for (index, value) in [bass, mid, high].into_iter().enumerate() {
                assert!(
                    if index == band { value > 0.85 } else { value < 0.1 },
                    "{hertz} Hz: {value} in {index}"
                );
            }
        }
    }
}

#[test]
fn silence_is_zero_and_a_quiet_room_nearly_so() {
    assert_eq!(last(&[0; 10 * STEP_SAMPLES]), Signals::default());
    let mut random = fastrand::Rng::with_seed(1);
    let hiss: Vec<_> = (0..RATE).map(|_| random.i16(-6..=6)).collect();
    assert!(last(&hiss).audio.level < 0.1);
}

#[test]
fn an_onset_shows_within_four_milliseconds_of_its_first_sample() {
    for hertz in [55.0, 440.0, 5000.0] {
        for lead in (3000..3245).step_by(7) {
            let mut analyser = Analyser::default();
            analyser.hear(&vec![0; lead]);
            analyser.hear(&tone(hertz, 0.3, 0.004));
            assert!(analyser.signals().audio.onset > 0.9, "{hertz} Hz after {lead}");
        }
    }
}

#[test]
fn the_beat_falls_on_the_drums_and_stops_after_them() {
    for bpm in [92.0, 140.0] {
        let mut sound = drums(bpm, 8.0);
        sound.resize(14 * RATE as usize, 0);
        let steps = by_step(&sound);
        for (step, Signals { beat, .. }) in steps.iter().enumerate().take(8 * 60).skip(4 * 60) {
            let error = beat.phase - (step + 1) as f64 / 3600.0 * f64::from(bpm);
            let seconds = (error - error.round()) * 60.0 / f64::from(bpm);
            assert!(
                seconds.abs() < 0.04 && (beat.bpm / f64::from(bpm) - 1.0).abs() < 0.02,
                "{bpm}: {beat:?} {seconds}"
            );
        }
        assert!(steps.is_sorted_by_key(|signals| signals.beat.beats()));
        assert_eq!(steps.last().unwrap().beat.bpm, 0.0);
    }
}

#[test]
fn any_rate_comes_out_at_the_same_pitch_and_time() {
    for rate in [8000, 22_050, 48_000, 96_000] {
        let mut output = Vec::new();
        let input = (0..rate / 5).map(|index| 0.5 * (TAU * 200.0 * index as f32 / rate as f32).sin());
        resample::Resampler::new(rate).unwrap().convert(input.flat_map(|sample| [sample; 2]), &mut output);
        let errors =
            output.iter().step_by(2).zip(tone(200.0, 0.5, 0.2)).skip(1000).map(|(a, b)| a.abs_diff(b));
        // The delay is taken off in whole samples.
        assert!(errors.max().unwrap() < 300, "{rate}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_sound_gives_the_same_signals_in_any_pieces(
        bursts in prop::collection::vec((any::<i16>(), 1..3000usize), 1..12),
        piece in 1..2000usize,
    ) {
        let sound: Vec<_> = bursts.into_iter().flat_map(|(sample, count)| vec![sample; count]).collect();
        let mut analyser = Analyser::default();
        sound.chunks(piece).for_each(|samples| analyser.hear(samples));
        prop_assert_eq!(analyser.signals(), last(&sound));
        prop_assert!(analyser.signals().numbers()[..6].iter().all(|number| (0.0..=1.0).contains(number)));
    }
}
