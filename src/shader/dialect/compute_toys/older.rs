//! The site's early shaders are in the WGSL of their day, and its newest ask for what naga 31 has without asking.

use crate::shader::source::Edit;
use crate::shader::text::Text;

/// What stands outside any function, and how it is written for naga.
const DECLARATIONS: [(&[&str], &str); 4] = [
    (&["stage", "(", "compute", ")"], "compute"),
    (&["type"], "alias"),
    (&["let"], "const"),
    (&["enable", "subgroups", ";"], ""),
];

pub fn respellings(text: &Text) -> Vec<Edit> {
    let respell = |at: usize| {
        let (run, today) = DECLARATIONS.iter().find(|(run, _)| text.words[at..].starts_with(run))?;
        Some(Edit { range: text.bytes(at, at + run.len() - 1), text: (*today).to_owned() })
    };
    (0..text.tokens.len()).filter(|&at| text.openers[at].is_none()).filter_map(respell).collect()
}

/// Whether a line of the prelude is for this shader. Early ones declare aliases that the site has added since, and
/// use a buffer that it has dropped.
pub fn is_wanted(line: &str, text: &Text) -> bool {
    match line.split(' ').collect::<Vec<_>>()[..] {
        ["alias", name, ..] => !text.has(&["alias", name]),
        [.., "atomic_storage:", _] => {
            text.has(&["&", "atomic_storage"]) && !text.has(&["atomic_storage", ":"])
        }
        _ => true,
    }
}
