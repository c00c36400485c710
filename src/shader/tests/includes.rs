use super::*;

fn load(files: &[(&str, &str)]) -> Result<Arc<Shader>, Diagnostics> {
    compile_with(&Compiler::default(), files)
}

#[test]
fn a_file_beside_the_includer_wins_over_a_shared_one() {
    let main =
        format!("#include \"a.wgsl\"\n#include \"lib/b.wgsl\"\n{}", fragment("x = beside + shared_only;"));
    let files = [
        ("shaders/effect/main.wgsl", main.as_str()),
        ("shaders/effect/a.wgsl", "const beside = 1.0; // no newline"),
        ("shaders/a.wgsl", "broken"),
        ("shaders/lib/b.wgsl", "const shared_only = 2.0;"),
    ];
    assert_eq!(load(&files).unwrap().entries.len(), 1);
}

#[test]
fn includes_in_comments_are_ignored() {
    let text = format!("// #include \"a.wgsl\"\n/* /* */\n#include \"b.wgsl\"\n*/{}", fragment(""));
    assert_eq!(compile(&text).entries.len(), 1);
}

#[test]
fn a_bad_include_is_blamed_on_its_own_line() {
    for (line, cause, mark) in [
        ("#include \"gone.wgsl\"", "there is no file `gone.wgsl`", "gone.wgsl"),
        ("#include \"../../up.wgsl\"", "outside the project", "../../up.wgsl"),
        ("#include \"/a.wgsl\"", "is a full path", "/a.wgsl"),
        ("#include <a.wgsl>", "double quotes", "#include <a.wgsl>"),
    ] {
        let error = mistake(&format!("\n{line}\r\n"));
        assert!(error.message.contains(cause), "{error}");
        assert_eq!((error.location.line, marked(&error.location).as_str()), (2, mark));
    }
}

#[test]
fn a_long_chain_of_includes_is_refused() {
    let chain: Vec<_> =
        (0..40).map(|n| (format!("shaders/{n}.wgsl"), format!("#include \"{}.wgsl\"", n + 1))).collect();
    let files: Vec<_> = chain.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    assert_eq!(load(&files).unwrap_err()[0].message, "includes nest more than 32 deep");
}

/// Random graphs of includes, cycles and repeats among them, with one unknown name somewhere.
#[test]
fn a_mistake_is_found_at_its_own_line_and_character() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(1..6);
        let mut files: Vec<Vec<String>> = vec![Vec::new(); count];
        for (file, lines) in files.iter_mut().enumerate() {
            lines.push(format!("#include \"{}.wgsl\" // next", (file + 1) % count));
            for line in 0..random.usize(..8) {
                lines.push(match random.u8(..4) {
                    0 => format!("\t#include \"./{}.wgsl\"", random.usize(..count)),
                    1 => "// żółw 🐢".to_owned(),
                    2 => String::new(),
                    _ => format!("const é_{file}_{line} = 1;"),
                });
            }
            random.shuffle(lines);
        }
        files[0].push(fragment(""));
        let (file, padding) = (random.usize(..count), random.usize(..5));
        let line = random.usize(..=files[file].len());
        let ending = ["\n", "\r\n", "\r"][random.usize(..3)];
        let load_lines = |files: &[Vec<String>]| {
            let named = |(n, lines): (usize, &Vec<String>)| {
                (format!("shaders/{n}.wgsl"), format!("\u{feff}{}", lines.join(ending)))
            };
            let texts: Vec<_> = files.iter().enumerate().map(named).collect();
            load(&texts.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
        };
        assert!(load_lines(&files).is_ok(), "seed {seed}");

        files[file].insert(line, format!("/*{}*/ const a = unknown;", "🐢".repeat(padding)));
        let found = load_lines(&files).unwrap_err().remove(0).location;
        assert_eq!(
            found.to_string(),
            format!("shaders/{file}.wgsl:{}:{}", line + 1, padding + 16),
            "seed {seed}"
        );
        assert_eq!(marked(&found), "unknown");
    }
}
