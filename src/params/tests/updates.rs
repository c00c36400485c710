use super::*;

#[test]
fn values_read_back_as_written() {
    let cut = Effect::new();
    cut.write(Patch, "", json!({"fill": 0.3, "count": 7.0, "blur": {"spread": 2}, "shape": "box"}));
    let expected = r#"{"fill":0.3,"count":7,"tint":[1,0.5,0],"lit":false,"shape":"box","mesh":"knot","blur":{"passes":7,"spread":2},"holes":[]}"#;
    assert_eq!(cut.get("").to_string(), expected);
}

#[test]
fn refusals_name_the_path_the_fault_and_what_is_allowed() {
    let cut = Effect::new();
    let before = cut.snapshot();
    for (patch, message) in [
        (json!({"lit": true, "fill": 101}), "/cut/fill: expected a number from 0 to 100, got 101"),
        (json!({"fill": "40"}), "/cut/fill: expected a number from 0 to 100, got \"40\""),
        (json!({"count": 1.5}), "/cut/count: expected a whole number from 1 to 1000000, got 1.5"),
        (json!({"blur": {"spread": 1e39}}), "/cut/blur/spread: expected a number within ±3.4e38, got 1e+39"),
        (
            json!({"blur": {"spred": 1}}),
            "/cut/blur/spred: no parameter is called `spred`; did you mean `spread`?",
        ),
        (
            json!({"blur": {"x": null}}),
            "/cut/blur/x: no parameter is called `x`; there are `passes`, `spread`",
        ),
        (json!({"blur": 3}), "/cut/blur: expected an object with any of `passes`, `spread`, got 3"),
        (
            json!({"tint": [255, 0, 0]}),
            "/cut/tint: expected a colour of 3 numbers from 0 to 1, got [255,0,0]",
        ),
        (json!({"lit": 1}), "/cut/lit: expected true or false, got 1"),
        (
            json!({"shape": "bal"}),
            "/cut/shape: expected one of `ball`, `box`, got \"bal\"; did you mean `ball`?",
        ),
        (
            json!({"holes": [{}, {"radius": 0}]}),
            "/cut/holes/1/radius: expected a number from 0.01 to 2, got 0",
        ),
        (json!({"holes": [{}, {}, {}, {}, {}]}), "/cut/holes: expected a list of 0 to 4 items, got 5 items"),
        (
            json!({"mesh": "a/../../b.obj"}),
            "/cut/mesh: `a/../../b.obj` is outside the project; give a relative path that stays inside it",
        ),
    ] {
        assert_eq!(cut.refusal(Patch, "", patch), message);
    }
    let after = cut.snapshot();
    assert_eq!((after.values, cut.live()), (before.values, json!({})));
}

#[test]
fn paths_that_lead_nowhere_say_what_is_there() {
    let cut = Effect::new();
    cut.write(Post, "holes", json!({}));
    for (path, message) in [
        ("holes/1", "/cut/holes/1: the list has the items 0 to 0"),
        ("tint/3", "/cut/tint/3: the vector has the components 0 to 2"),
        ("fill/0", "/cut/fill/0: `fill` has no parts; it is a number from 0 to 100"),
        ("hols", "/cut/hols: no parameter is called `hols`; did you mean `holes`?"),
    ] {
        assert_eq!(cut.try_write(Put, path, json!(1)), Err(Error::NotFound(message.into())));
    }
}

#[test]
fn lists_are_edited_item_by_item() {
    let cut = Effect::new();
    for index in 0..4 {
        assert_eq!(cut.try_write(Post, "holes", json!({"position": [index, 0]})).unwrap().index, Some(index));
    }
    assert_eq!(
        cut.refusal(Post, "holes", json!({})),
        "/cut/holes: the list is full: it holds at most 4 items"
    );
    cut.write(Put, "holes/0/position/1", json!(0.5));
    cut.write(Patch, "holes/2", json!({"radius": 1}));
    cut.write(Put, "holes/3", json!({"radius": 2}));
    assert_eq!(cut.try_write(Delete, "holes/1", Json::Null).unwrap().value.json()["position"], json!([1, 0]));
    let holes = json!([
        {"position": [0, 0.5], "radius": 0.25},
        {"position": [2, 0], "radius": 1},
        {"position": [0, 0], "radius": 2},
    ]);
    assert_eq!((cut.get("holes"), cut.live()), (holes.clone(), json!({ "holes": holes })));
    cut.write(Delete, "holes/2/radius", Json::Null);
    assert_eq!(cut.get("holes/2/radius"), 0.25);
}

#[test]
fn the_gate_names_the_largest_value_that_fits() {
    let cut = Effect::undeclared();
    let gate = |values: &Value| {
        let number = |path| values.get(path).and_then(|value| value.number()).unwrap();
        if number("count") * number("blur/spread") <= 6000.0 { Ok(()) } else { Err("too large".to_owned()) }
    };
    cut.store().restore("cut", &json!({"count": 20000, "fill": 1}));
    cut.store().declare("cut", schema(DECLARED).into(), Arc::new(gate));
    assert_eq!((cut.get("count"), cut.get("fill")), (json!(100), json!(1)));
    let reason = "too large; the largest value that fits is 10000";
    assert_eq!(cut.store().live("cut").misfits, [Misfit::new("count", reason)]);

    assert_eq!(cut.refusal(Patch, "", json!({"fill": 3, "count": 999999})), format!("/cut/count: {reason}"));
    cut.write(Put, "count", json!(7));
    let refusal = cut.refusal(Put, "blur/spread", json!(1e30));
    assert_eq!(refusal, "/cut/blur/spread: too large; the largest value that fits is 857.1");
    assert_eq!(cut.store().live("cut").misfits, []);
}

#[test]
fn changing_one_item_copies_no_other() {
    let cut = Effect::undeclared();
    cut.declare(&DECLARED.replace("max = 4", "max = 4096"));
    cut.write(Put, "holes", vec![json!({}); 4096].into());
    let before = cut.snapshot().values;
    cut.write(Put, "holes/2000/radius", json!(1));
    let after = cut.snapshot().values;

    let address =
        |values: &Value, index: usize| std::ptr::from_ref(values.at(["holes", &index.to_string()]).unwrap());
    let moved = (0..4096).filter(|index| address(&before, *index) != address(&after, *index)).count();
    assert!(moved <= 64, "{moved} items were copied");
    cut.write(Put, "holes", cut.get("holes"));
    let item = |values: &Value| match values.at(["holes", "7"]) {
        Some(Value::Object(members)) => Arc::as_ptr(members),
        other => panic!("{other:?}"),
    };
    assert_eq!(item(&cut.snapshot().values), item(&before), "nor does sending the list again");
    assert_eq!(after.changes_since(&before), [("holes/2000/radius".to_owned(), Value::Number(1.0))]);
}

#[test]
fn values_parse_into_rust_types() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Shape {
        Ball,
    }
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Look {
        fill: f32,
        count: usize,
        tint: [f32; 3],
        shape: Shape,
        mesh: String,
    }
    let parsed = Effect::new().snapshot().values.parse::<Look>().unwrap();
    let mesh = "knot".to_owned();
    assert_eq!(parsed, Look { fill: 50.0, count: 100, tint: [1.0, 0.5, 0.0], shape: Shape::Ball, mesh });
}
