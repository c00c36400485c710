use super::*;
use crate::diagnostic::Location;

/// As a shader declares a member that has no annotation.
fn reader(name: &str, kind: Kind) -> Schema {
    let member = Schema::new(kind, Location::of_file("read.wgsl"));
    Schema::new(Kind::Object([(name.to_owned(), member)].into()), Location::default())
}

#[test]
fn mistakes_point_at_their_line() {
    for (declaration, expected) in [
        ("type = \"numbr\"", "2:8: unknown type `numbr`; did you mean `number`?"),
        ("type = \"number\"\nrang = [0, 1]", "3:1: a number has no key `rang`; did you mean `range`?"),
        ("type = \"number\"\nrange = [1, 0]", "3:9: a range is two numbers, the lower one first"),
        ("type = \"number\"\nrange = [0, 1]\ndefault = 2", "4:11: expected a number from 0 to 1, got 2"),
        ("type = \"number\"\ndefault = nan", "3:11: expected a finite number"),
        ("type = \"integer\"\nrange = [0.2, 0.8]", "3:9: this range holds no whole number"),
        ("type = \"number\"\nstep = \"big\"", "3:8: invalid type: string \"big\", expected f64"),
        ("type = \"choice\"", "1:1: a choice needs `choices`, a list of names"),
        ("type = \"list\"", "1:1: a list needs an `item`"),
        ("default = 3", "2:11: expected a table: a parameter with a `type`, or a group of parameters"),
        ("\"b/c\" = {}", "2:1: `b/c` cannot name a parameter: use letters, digits and `_`, a letter first"),
    ] {
        let error = declared_in("effect.toml", &format!("[params.a]\n{declaration}")).unwrap_err().remove(0);
        assert_eq!(format!("{}:{}: {}", error.location.line, error.location.column, error.message), expected);
    }
}

#[test]
fn what_has_no_default_starts_in_the_middle_or_at_one() {
    let declared = schema(
        r#"[params]
        a = { type = "number", range = [0.1, 0.2] }
        b = { type = "integer", range = [0, 5] }
        c = { type = "vec2" }
        d = { type = "color" }"#,
    );
    assert_eq!(declared.default_value().json(), json!({"a": 0.15, "b": 3, "c": [1, 1], "d": [1, 1, 1]}));
}

#[test]
fn an_owner_wins_over_a_reader_in_either_order() {
    for name in ["fill", "lit", "shape"] {
        let (mut owner_first, mut reader_first) =
            (schema(DECLARED), reader(name, Kind::Number(Number::default())));
        owner_first.merge(reader_first.clone()).unwrap();
        reader_first.merge(schema(DECLARED)).unwrap();
        assert_eq!(
            [&owner_first, &reader_first].map(Schema::json_schema),
            [(); 2].map(|()| schema(DECLARED).json_schema())
        );
    }
}

#[test]
fn declarations_that_conflict_name_both_places() {
    let conflict = |other| {
        let error = schema(DECLARED).merge(other).unwrap_err();
        format!("{}: {}; {}", error.location, error.message, error.notes[0])
    };
    assert_eq!(
        conflict(reader("tint", Kind::Number(Number::default()))),
        "read.wgsl: `tint` is declared twice, and the two do not agree: here it is a number within ±3.4e38; \
         at effect.toml:5:8 it is a colour of 3 numbers from 0 to 1"
    );
    assert_eq!(
        conflict(schema("params.blur.spread = { type = \"number\", default = 2 }")),
        "effect.toml:1:22: `blur/spread` is declared twice, and the two do not agree: here it is 2 by default; \
         at effect.toml:10:15 it is 0.6 by default"
    );
}

#[test]
fn default_items_gain_the_members_of_a_later_declaration() {
    let mut declared = schema(DECLARED);
    declared.set_default(&json!({"holes": [{"radius": 1}], "blur": {"passes": 2}})).unwrap();
    declared
        .merge(schema("params.holes = { type = \"list\", max = 4, item.open.type = \"toggle\" }"))
        .unwrap();
    let defaults = declared.default_value().json();
    assert_eq!(defaults["holes"], json!([{"position": [0, 0], "radius": 1, "open": false}]));
    assert_eq!(defaults["blur"], json!({"passes": 2, "spread": 0.6}));
}

#[test]
fn json_schema_says_all_that_a_control_needs() {
    let declared = schema(
        r#"[params.lamps]
        type = "list"
        description = "Lights."
        max = 8
        place = "geometry"
        item = { type = "vec2", range = [0, 2], step = 0.5, handle = "size", when = { kind = ["area"] } }"#,
    );
    let expected = json!({
        "type": "array", "minItems": 0, "maxItems": 8, "default": [], "description": "Lights.",
        "x-control": "list", "x-place": "geometry",
        "items": {
            "type": "array", "minItems": 2, "maxItems": 2, "default": [1, 1],
            "items": {"type": "number", "minimum": 0, "maximum": 2, "x-step": 0.5},
            "x-control": "vector", "x-step": 0.5, "x-handle": "size", "x-when": {"kind": ["area"]},
        },
    });
    assert_eq!(declared.json_schema()["properties"]["lamps"], expected);
}
