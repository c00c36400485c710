use super::*;

/// Saves of one file, with `$` standing for the text under edit.
struct Editor {
    compiler: Compiler,
    template: String,
}

impl Editor {
    fn open(declarations: &str, body: &str, first: &str) -> Self {
        let editor =
            Self { compiler: Compiler::default(), template: format!("{declarations}\n{}", fragment(body)) };
        assert_eq!(editor.save(first).1, None);
        editor
    }

    fn entries(&self, text: &str) -> Vec<Arc<Entry>> {
        compile_with(&self.compiler, &[(PATH, &self.template.replace('$', text))]).unwrap().entries.clone()
    }

    /// The fragment stage's key, and its literals if they are lifted.
    fn save(&self, text: &str) -> (u64, Option<Vec<f32>>) {
        let entry = self.entries(text).pop().unwrap();
        let literals = entry.bindings.iter().find_map(|binding| match &binding.resource {
            Resource::Literals(bytes) => Some(bytemuck::pod_collect_to_vec(bytes)),
            _ => None,
        });
        (entry.key, literals)
    }
}

#[test]
fn scrubbing_a_number_keeps_one_pipeline() {
    for (declarations, body) in [
        ("", "x *= $;"),
        ("", "x = x - $ * 2.0;"),
        ("", "x = vec3f($, 1, 0).x;"),
        ("", "x = p[1] * $;"),
        ("", "const a = $; const b = a * 2; x *= b;"),
        ("const B = A * 2; const A: f32 = $;", "x *= B + A;"),
        ("const V = vec2($, 0.5);", "x *= V.x;"),
    ] {
        let editor = Editor::open(declarations, body, "1.0");
        let (key, _) = editor.save("1.5");
        for (text, value) in [
            ("-1.5", -1.5),
            ("2", 2.0),
            ("- 3", -3.0),
            (".25f", 0.25),
            ("1e-3", 0.001),
            ("7.", 7.0),
            ("1.0", 1.0),
        ] {
            let (now, literals) = editor.save(text);
            assert_eq!(
                (now, literals.map(|literals| literals[0])),
                (key, Some(value)),
                "{text} in {declarations} {body}"
            );
        }
    }
}

#[test]
fn what_must_be_constant_takes_the_plain_path() {
    for (declarations, body, before, after) in [
        ("", "x *= $ / 2;", "1.0", "1"),
        ("", "x = p[$];", "1", "2"),
        ("", "for (var i = 0; i < $; i++) { x += 1; }", "4", "5"),
        ("", "var a: array<f32, u32($)>; x = a[0];", "2.0", "3.0"),
        ("", "x = pow(x, $);", "3.0", "2.0"),
        ("var<private> a = $;", "x = a;", "1.0", "2.0"),
        ("const a = $;", "x = a; { let a = 5.0; x += a; }", "1.0", "2.0"),
        ("const a = b * $; const b = 2.0;", "let b = x; x = a * b;", "1.0", "2.0"),
        ("", "x = $;", "1.0", "abs(x)"),
    ] {
        let editor = Editor::open(declarations, body, before);
        assert_eq!(
            editor.save(after),
            Editor::open(declarations, body, after).save(after),
            "{declarations} {body}"
        );
        assert!(!editor.compiler.is_tuning());
    }
}

#[test]
fn rest_brings_back_the_plain_form() {
    let editor = Editor::open("", "x *= $;", "1.0");
    let (lifted, _) = editor.save("2.0");
    assert!(editor.compiler.is_tuning());
    editor.compiler.settle();
    assert_eq!(editor.save("2.0"), Editor::open("", "x *= $;", "2.0").save("2.0"));
    assert_eq!(editor.save("2.0 /* A comment. */").1, None);
    assert!(!editor.compiler.is_tuning());
    assert_eq!(editor.save("3.0").0, lifted);
}

#[test]
fn undo_returns_to_pipelines_that_were_built() {
    let editor = Editor::open("", "$", "x *= 1.0; x += 1.0;");
    let texts = ["x *= 1.0; x += 1.0;", "x *= 2.0; x += 1.0;", "x *= 2.0; x += 2.0;", "x = abs(x);"];
    let built = texts.map(|text| editor.save(text).0);
    assert!(texts.iter().rev().all(|text| built.contains(&editor.save(text).0)));
}

#[test]
fn a_broken_save_between_two_numbers_changes_nothing() {
    let editor = Editor::open("", "x *= $;", "1.0");
    let (key, _) = editor.save("2.0");
    for broken in ["", "1.0 / 0.0", "1e99"] {
        assert!(compile_with(&editor.compiler, &[(PATH, &editor.template.replace('$', broken))]).is_err());
    }
    assert_eq!(editor.save("3.0").0, key);
}

#[test]
fn other_entry_points_keep_their_pipelines_and_loops_their_lines() {
    let editor = Editor::open(
        "@compute @workgroup_size(1) fn other() {}",
        "x *= $;\n  while x > 0 { x -= p.y; }",
        "1.0",
    );
    let [before, after] = ["1.0", "22.0"].map(|text| editor.entries(text));
    assert_eq!([0, 1].map(|index| before[index].key == after[index].key), [true, false]);
    assert_eq!(after[1].loops, before[1].loops);
}

#[test]
fn a_number_that_makes_an_error_is_reported_at_once() {
    let editor = Editor::open("", "x *= 1.0 / $;", "1.0");
    editor.save("2.0");
    assert!(compile_with(&editor.compiler, &[(PATH, &editor.template.replace('$', "0.0"))]).is_err());
}

#[test]
fn a_constant_that_is_also_needed_early_is_compiled_in_again() {
    let editor = Editor::open("const a = $; var<private> early = a;", "x = early * a;", "1.0");
    assert_ne!(editor.save("2.0").0, editor.save("3.0").0);
}
