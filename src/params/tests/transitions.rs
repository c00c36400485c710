use super::*;

impl Effect {
    #[track_caller]
    fn glide(&self, method: Method, path: &str, value: Json, ease: Ease) {
        let transition = Some(Transition { seconds: 1.0, ease });
        self.store().write("cut", &Update { method, path: path.into(), value, transition }).unwrap();
    }
}

#[test]
fn numbers_move_and_the_rest_switches_at_once() {
    let cut = Effect::new();
    let patch = json!({"fill": 0.3, "count": 105, "tint": [0, 0.5, 1], "lit": true, "shape": "box"});
    cut.glide(Patch, "", patch.clone(), Ease::Linear);
    assert_eq!((cut.get("fill"), cut.get("lit"), cut.get("shape")), (json!(50), json!(true), json!("box")));
    assert_eq!(cut.live(), patch);
    cut.store().advance(0.25);
    assert_eq!((cut.get("count"), cut.get("tint")), (json!(101), json!([0.75, 0.5, 0.25])));
    (0..45).for_each(|_| cut.store().advance(1.0 / 60.0));
    assert_eq!(cut.get("fill"), 0.3);
    assert!(!cut.store().snapshots().in_transition());
}

#[test]
fn a_later_write_ends_only_what_it_touches() {
    let cut = Effect::new();
    cut.glide(Patch, "", json!({"fill": 100, "tint": [0, 0, 1]}), Ease::Linear);
    cut.store().advance(0.5);
    cut.write(Put, "tint/0", json!(0.1));
    cut.glide(Put, "fill", json!(35), Ease::Linear);
    cut.store().advance(0.25);
    assert_eq!((cut.get("fill"), cut.get("tint")), (json!(65), json!([0.1, 0.125, 0.75])));
    cut.store().finish_transitions();
    assert_eq!((cut.get("fill"), cut.get("tint")), (json!(35), json!([0.1, 0, 1])));
}

#[test]
fn added_items_grow_in_place_and_follow_a_removal() {
    let cut = Effect::new();
    cut.write(Post, "holes", json!({}));
    cut.glide(Post, "holes", json!({"position": [3, 4], "radius": 2}), Ease::Linear);
    assert_eq!(cut.get("holes/1"), json!({"position": [3, 4], "radius": 0}));
    cut.store().advance(0.25);
    cut.write(Delete, "holes/0", Json::Null);
    cut.store().advance(0.25);
    assert_eq!(cut.get("holes"), json!([{"position": [3, 4], "radius": 1}]));

    cut.glide(Put, "holes", json!([{"position": [1, 0], "radius": 2}, {"radius": 1}]), Ease::Linear);
    cut.store().advance(0.5);
    assert_eq!(
        cut.get("holes"),
        json!([{"position": [2, 2], "radius": 1.5}, {"position": [0, 0], "radius": 0.5}])
    );
}

#[test]
fn presets_and_resets_move_too_and_a_reload_does_not_interrupt() {
    let cut = Effect::new();
    let over = Transition::requested(Some(1.0), None).unwrap();
    cut.store().replace("cut", &json!({"fill": 100, "count": 200}), over).unwrap();
    cut.store().advance(0.5);
    cut.declare(&DECLARED.replace("default = 100", "default = 9"));
    cut.store().advance(0.25);
    assert_eq!((cut.get("fill"), cut.get("count")), (json!(87.5), json!(9)));
    cut.glide(Delete, "", Json::Null, Ease::Linear);
    cut.store().advance(0.5);
    assert_eq!(cut.get("fill"), 68.75);
}

#[test]
fn every_step_of_a_long_transition_is_whole_and_leaves_older_snapshots_alone() {
    let cut = Effect::new();
    cut.write(Put, "holes", json!([{}, {}]));
    cut.glide(Put, "holes", json!([{"position": [64, 0]}, {"position": [0, 64]}]), Ease::Linear);
    let step = || {
        cut.store().advance(1.0 / 64.0);
        cut.snapshot().values
    };
    let held = step();
    let (mut hole_1, mut radius) = (1, 0.25);
    for steps in 2..=64 {
        match steps {
            20 => cut.glide(Put, "fill", json!(0), Ease::Linear),
            30 => {
                radius = 1.5;
                cut.write(Put, "holes/1/radius", json!(radius));
            }
            40 => {
                hole_1 = 0;
                cut.write(Delete, "holes/0", Json::Null);
            }
            _ => {}
        }
        assert_eq!(step().json()["holes"][hole_1], json!({"position": [0, steps], "radius": radius}));
    }
    for _ in 0..10 {
        assert_eq!(step().json()["holes"][0]["position"], json!([0, 64]), "while `fill` still moves");
    }
    assert_eq!(held.json()["holes"][0]["position"], json!([1, 0]));
}

#[test]
fn every_ease_is_continuous_from_start_to_end_and_stays_in_range() {
    use Ease::*;
    for ease in [Linear, Smooth, In, Out, InOut, Back, Elastic, Bounce] {
        assert_eq!([ease.progress(0.0), ease.progress(1.0)], [0.0, 1.0], "{ease:?}");
        let cut = Effect::new();
        cut.glide(Put, "fill", json!(100), ease);
        let mut last = 50.0;
        for _ in 0..500 {
            cut.store().advance(1.0 / 500.0);
            let now = cut.get("fill").as_f64().unwrap();
            assert!((50.0..=100.0).contains(&now) && (now - last).abs() < 2.0, "{ease:?}: {last} to {now}");
            last = now;
        }
        assert_eq!(last, 100.0);
    }
}
