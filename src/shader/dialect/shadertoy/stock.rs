//! What stands in for Shadertoy's own media, which we may not ship.

/// By the start of a file's name today, and its name on the early site.
const STAND_INS: [(&str, &str, &str); 21] = [
    ("0a405623", "tex10", "grey_noise_small"),
    ("3083c722", "tex11", "noise_small"),
    ("0c7bf5fe", "tex12", "grey_noise"),
    ("f735bee5", "tex16", "noise"),
    ("cb49c003", "tex17", "blue_noise"),
    ("85a6d686", "tex15", "bayer"),
    ("08b42b43", "tex21", "font"),
    ("10eb4fe0", "tex00", "tiles"),
    ("cd4c518b", "tex01", "wood"),
    ("95b90082", "tex02", "rust"),
    ("e6e5631c", "tex03", "stars"),
    ("1f7dca9c", "tex05", "wood"),
    ("fb918796", "tex06", "lichen"),
    ("52d2a8f5", "tex07", "stone"),
    ("bd646477", "tex08", "stone"),
    ("92d7758c", "tex09", "rust"),
    ("8979352a", "tex20", "stone"),
    ("79520a3d", "tex18", "lichen"),
    ("3871e838", "tex13", "pebbles"),
    ("ad56fba9", "tex19", "pebbles"),
    ("27012b4e", "vol00", "grey_noise"),
];

/// The source for an input of this kind and file name.
pub fn stand_in(kind: &str, file: &str) -> &'static str {
    let known = STAND_INS.iter().find(|(today, early, _)| file.starts_with(today) || file.starts_with(early));
    match (kind, known) {
        ("keyboard", _) => "keyboard",
        ("webcam", _) => "camera",
        ("mic" | "music" | "musicstream", _) => "audio",
        ("cubemap", _) => "sky",
        ("buffer", _) => "black",
        (_, Some((.., stand_in))) => stand_in,
        ("volume", None) => "noise",
        _ => "test_card",
    }
}
