use super::*;

#[test]
fn live_is_over_config_is_over_default() {
    let cut = Effect::new();
    cut.configure(json!({"fill": 20, "blur": {"passes": 3}}));
    cut.write(Patch, "", json!({"fill": 30, "blur": {"passes": 4, "spread": 1}}));
    assert_eq!(cut.get("fill"), 30);
    cut.write(Patch, "", json!({"fill": null}));
    cut.write(Put, "blur", json!({"spread": 2}));
    assert_eq!((cut.get("fill"), cut.get("blur")), (json!(20), json!({"passes": 3, "spread": 2})));
    assert_eq!(cut.live(), json!({"blur": {"spread": 2}}));
    cut.configure(json!({}));
    assert_eq!(cut.get("fill"), 50);
}

#[test]
fn an_edited_default_clears_only_its_own_live_value() {
    let cut = Effect::new();
    cut.write(Patch, "", json!({"fill": 30, "blur": {"passes": 4, "spread": 1}}));
    let before = cut.get("");
    cut.declare(&DECLARED.replace("default = 7", "default = 9"));
    assert_eq!(cut.get("blur"), json!({"passes": 9, "spread": 1}));
    assert_eq!(cut.live(), json!({"fill": 30, "blur": {"spread": 1}}));
    assert_eq!(*cut.replaced(), [before]);
}

#[test]
fn edits_that_change_no_written_default_clear_nothing() {
    let with_items = DECLARED.replace("max = 4", "default = [{ radius = 1 }]");
    let cut = Effect::undeclared();
    cut.declare(&with_items);
    let live = json!({"fill": 30, "shape": "box", "holes": []});
    cut.write(Patch, "", live.clone());
    for (old, new) in [
        ("[0, 100], default = 50", "[0, 80]"),
        ("\"ball\", \"box\"", "\"cone\", \"box\", \"ball\""),
        ("item.radius", "item.depth = { type = \"number\" }\nitem.radius"),
    ] {
        cut.declare(&with_items.replace(old, new));
        cut.declare(&with_items);
        assert_eq!(cut.live(), live, "{new}");
    }
}

#[test]
fn values_follow_the_order_of_their_declarations() {
    let (cut, lines) = (Effect::undeclared(), ["params.a.type = 'toggle'", "params.b.type = 'toggle'"]);
    cut.declare(&lines.join("\n"));
    cut.declare(&[lines[1], lines[0]].join("\n"));
    assert_eq!(cut.get("").to_string(), r#"{"b":false,"a":false}"#);
}

#[test]
fn a_changed_config_value_clears_its_live_value_and_a_removed_or_wrong_one_does_not() {
    let cut = Effect::undeclared();
    cut.store().restore("cut", &json!({"fill": 30, "count": 5, "lit": true}));
    cut.configure(json!({"fill": 10, "count": 1, "lit": false}));
    cut.declare(DECLARED);
    assert_eq!(cut.get("fill"), 30);
    cut.configure(json!({"fill": 11, "count": -1}));
    assert_eq!((cut.get("fill"), cut.live()), (json!(11), json!({"count": 5, "lit": true})));
    let misfit = Misfit::new("count", "expected a whole number from 1 to 1000000, got -1");
    assert_eq!(cut.store().config_misfits("cut"), [misfit]);
}

#[test]
fn live_values_outlast_a_parameter_that_is_gone_for_a_while() {
    let cut = Effect::new();
    cut.write(
        Patch,
        "",
        json!({"fill": 90, "blur": {"spread": 3}, "holes": [{"position": [1, 2], "radius": 1}]}),
    );
    let before = cut.get("");
    for (old, new, misfit) in [
        ("blur.", "smear.", "blur"),
        ("[0, 100]", "[0, 60]", "fill"),
        ("item.radius", "item.size", "holes/0/radius"),
    ] {
        cut.declare(&DECLARED.replace(old, new));
        assert_eq!(
            cut.store().live("cut").misfits.iter().map(|misfit| &misfit.path).collect::<Vec<_>>(),
            [misfit]
        );
        assert_eq!(cut.get("holes/0/position"), json!([1, 2]));
        cut.write(Put, "lit", json!(false));
    }
    cut.store().withdraw("cut");
    assert!(cut.store().snapshot("cut").is_none());
    cut.declare(DECLARED);
    assert_eq!(cut.get(""), before);
}

#[test]
fn a_preset_applies_what_fits_and_keeps_what_it_replaced() {
    let cut = Effect::new();
    cut.write(Put, "count", json!(3));
    let before = cut.get("");
    let preset = json!({"fill": 5, "gone": {"a": 1, "b": 2}, "lit": 7, "holes": [{"radius": 1, "depth": 2}]});
    for _ in 0..2 {
        let skipped = cut.store().replace("cut", &preset, None).unwrap();
        assert_eq!(
            skipped.iter().map(|misfit| &misfit.path).collect::<Vec<_>>(),
            ["gone", "lit", "holes/0/depth"]
        );
    }
    assert_eq!(cut.live(), json!({"fill": 5, "holes": [{"position": [0, 0], "radius": 1}]}));
    assert_eq!(*cut.replaced(), [before], "applying it again replaces nothing");
}

#[test]
fn a_reset_keeps_what_it_replaced() {
    let cut = Effect::new();
    let defaults = cut.get("");
    cut.write(Post, "holes", Json::Null);
    let before = cut.get("");
    cut.write(Delete, "", Json::Null);
    cut.write(Delete, "", Json::Null);
    assert_eq!((cut.get(""), cut.live()), (defaults, json!({})));
    assert_eq!(*cut.replaced(), [before]);
}
