use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const NAMES: &[&str] =
    &["fill", "lit", "shape", "tint", "blur", "passes", "holes", "radius", "position", "0", "1", "x", ""];

/// Mostly nonsense, made of the effect's own words.
fn any_json() -> impl Strategy<Value = Json> {
    let leaf =
        select(vec![Json::Null, json!(0), json!(1), json!(0.5), json!(-1e300), json!(true), json!("box")]);
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((select(NAMES), inner), 0..3).prop_map(Json::from_iter),
        ]
    })
}

fn any_path() -> impl Strategy<Value = String> {
    let likely = select(
        &["", "holes", "holes/0", "holes/1", "holes/1/radius", "holes/0/position/1", "tint/2", "blur"][..],
    );
    prop_oneof![
        4 => likely.prop_map(String::from),
        2 => prop::collection::vec(select(NAMES), 0..4).prop_map(|names| names.join("/")),
        1 => "\\PC{0,12}",
    ]
}

fn any_update() -> impl Strategy<Value = Update> {
    let transition = prop::option::of(Just(Transition { seconds: 1.0, ease: Ease::Back }));
    let value = prop_oneof![any_json(), Just(json!({"radius": 1.5})), Just(json!(0.75))];
    (select(&[Patch, Put, Post, Post, Delete][..]), any_path(), value, transition)
        .prop_map(|(method, path, value, transition)| Update { method, path, value, transition })
}

/// An object with some of these members, each perhaps `null`.
fn some_of(members: Vec<(&'static str, BoxedStrategy<Json>)>) -> BoxedStrategy<Json> {
    let member = |(name, value): (&'static str, BoxedStrategy<Json>)| {
        prop::option::of((Just(name), prop_oneof![3 => value, 1 => Just(Json::Null)]))
    };
    members
        .into_iter()
        .map(member)
        .collect::<Vec<_>>()
        .prop_map(|members| members.into_iter().flatten().collect())
        .boxed()
}

fn fitting_patch() -> BoxedStrategy<Json> {
    let share = || (0.01..0.99).prop_map(Json::from).boxed();
    let numbers = |len| prop::collection::vec(share(), len).prop_map(Json::from).boxed();
    let hole =
        (numbers(2), share()).prop_map(|(position, radius)| json!({"position": position, "radius": radius}));
    some_of(vec![
        ("fill", share()),
        ("tint", numbers(3)),
        ("lit", any::<bool>().prop_map(Json::from).boxed()),
        ("blur", some_of(vec![("passes", (0..=16).prop_map(Json::from).boxed()), ("spread", share())])),
        ("holes", prop::collection::vec(hole, 0..=4).prop_map(Json::from).boxed()),
    ])
}

/// RFC 7396.
fn merged(target: &Json, patch: &Json) -> Json {
    let Json::Object(members) = patch else { return patch.clone() };
    let mut result = target.as_object().cloned().unwrap_or_default();
    for (name, value) in members {
        match value {
            Json::Null => result.remove(name),
            _ => result.insert(name.clone(), merged(&target[name], value)),
        };
    }
    result.into()
}

/// A layout, and a value that fills it exactly.
fn laid_out() -> impl Strategy<Value = (Layout, Value)> {
    let float = || (-999_999..999_999).prop_map(|thousandths| f64::from(thousandths) / 1000.0);
    let floats = move |len: usize| {
        prop::collection::vec(float(), len).prop_map(|numbers| Value::Vector(numbers.into()))
    };
    let leaf = prop_oneof![
        float().prop_map(|number| (Layout::Scalar(Scalar::F32), Value::Number(number))),
        any::<i32>().prop_map(|number| (Layout::Scalar(Scalar::I32), Value::Number(number.into()))),
        any::<u32>().prop_map(|number| (Layout::Scalar(Scalar::U32), Value::Number(number.into()))),
        (2..=4usize).prop_flat_map(move |len| (Just(Layout::Vector(Scalar::F32, len)), floats(len))),
        (2..=4usize, 2..=4usize).prop_flat_map(move |(columns, rows)| (
            Just(Layout::Matrix { columns, rows }),
            floats(columns * rows)
        )),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        let array = (inner.clone(), 1..4usize).prop_map(|((item, value), count)| {
            let (stride, items) = (item.size(0).next_multiple_of(16), std::iter::repeat_n(value, count));
            (Layout::Array { item: item.into(), stride, count: Some(count) }, Value::List(items.collect()))
        });
        let structure = prop::collection::vec((inner, 0..3usize), 1..4).prop_map(|parts| {
            let (mut members, mut values, mut size) = (Vec::new(), indexmap::IndexMap::new(), 0);
            for ((layout, value), gap) in parts {
                let (name, offset) = (format!("m{}", members.len()), size + 4 * gap);
                size = offset + layout.size(0);
                values.insert(name.as_str().into(), value);
                members.push(Member { name, offset, layout });
            }
            values.move_index(0, size % values.len());
            (Layout::Struct { members, size }, Value::Object(values.into()))
        });
        prop_oneof![array, structure]
    })
}

/// The same numbers, whether or not they are written with a fraction.
fn as_floats(json: Json) -> Json {
    match json {
        Json::Number(number) => number.as_f64().into(),
        Json::Array(items) => items.into_iter().map(as_floats).collect(),
        Json::Object(members) => members.into_iter().map(|(name, json)| (name, as_floats(json))).collect(),
        json => json,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn patches_follow_the_rfc(patches in prop::collection::vec(fitting_patch(), 1..6)) {
        let cut = Effect::new();
        let (defaults, mut overrides) = (cut.get(""), json!({}));
        for patch in patches {
            overrides = merged(&overrides, &patch);
            cut.write(Patch, "", patch);
            prop_assert_eq!(cut.get(""), merged(&defaults, &overrides));
        }
    }

    #[test]
    fn any_updates_leave_a_store_that_restores_and_that_changes_can_follow(updates in prop::collection::vec(any_update(), 1..40)) {
        let (cut, at_once) = (Effect::new(), Effect::new());
        let values = || cut.snapshot().values;
        let mut follower = values();
        for update in updates {
            let before = (cut.get(""), cut.live());
            let outcome = cut.store().write("cut", &update);
            prop_assert_eq!(&outcome, &at_once.store().write("cut", &Update { transition: None, ..update }));
            if outcome.is_err() {
                prop_assert_eq!((cut.get(""), cut.live()), before);
            }
            cut.store().advance(0.15);
            for (path, value) in values().changes_since(&follower) {
                follower.set(&path, value).unwrap();
            }
            prop_assert_eq!(&follower, &values());
        }
        cut.store().finish_transitions();
        let restarted = Effect::new();
        restarted.store().restore("cut", &cut.live());
        prop_assert_eq!(cut.get(""), at_once.get(""));
        prop_assert_eq!(cut.get(""), restarted.get(""));
    }

    #[test]
    fn changes_are_found_in_long_lists_that_share_their_parts(edits in prop::collection::vec((0..3u8, 0..5000usize), 0..8)) {
        let before: imbl::Vector<_> = (0..5000u16).map(|number| Value::Number(number.into())).collect();
        let mut after = before.clone();
        for (edit, index) in edits {
            match edit {
                0 => after.push_back(Value::Toggle(true)),
                1 => drop(after.set(index % after.len(), Value::Toggle(false))),
                _ => drop(after.remove(index % after.len())),
            }
        }
        let (mut follower, after) = (Value::List(before), Value::List(after));
        prop_assert_eq!(follower.same(&after), follower == after);
        for (path, value) in after.changes_since(&follower) {
            follower.set(&path, value).unwrap();
        }
        prop_assert!(follower == after);
    }

    #[test]
    fn whatever_was_stored_gives_values_that_fit(stored in any_json(), config in any_json()) {
        let cut = Effect::undeclared();
        cut.configure(config);
        cut.store().restore("cut", &stored);
        cut.declare(DECLARED);
        prop_assert_eq!(cut.try_write(Put, "", cut.get("")).err(), None);
    }

    #[test]
    fn what_is_packed_unpacks_and_no_buffer_is_too_short((layout, value) in laid_out(), cut_off in 0..64usize) {
        let mut bytes = vec![0; layout.size(0)];
        layout.pack(&value, &mut bytes);
        prop_assert_eq!(as_floats(layout.unpack(&bytes)), as_floats(value.json()));

        let mut short = vec![0; bytes.len().saturating_sub(4 * cut_off)];
        layout.pack(&value, &mut short);
        layout.unpack(&short);
        prop_assert_eq!(&short[..], &bytes[..short.len()]);
    }
}
