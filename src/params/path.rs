//! Paths within an effect: member names and indices between slashes, and empty for the whole.

use serde_json::Value as Json;

/// A path may also be spelt as arithmetic and the config spell it: `holes[0].radius`.
pub fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split(['/', '.', '[', ']']).filter(|segment| !segment.is_empty())
}

/// With slashes alone.
pub fn tidy(path: &str) -> String {
    segments(path).collect::<Vec<_>>().join("/")
}

pub fn index(segment: &str) -> Option<usize> {
    segment.parse().ok().filter(|_| !segment.starts_with('+'))
}

pub fn join(parent: &str, child: &str) -> String {
    if parent.is_empty() || child.is_empty() { [parent, child].concat() } else { [parent, child].join("/") }
}

/// Whether `path` is `ancestor` or lies under it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    ancestor.is_empty()
        || path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// What a merge patch at `path` sets: everything in it that is not an object.
pub fn leaves<'a>(path: &str, patch: &'a Json) -> Vec<(String, &'a Json)> {
    match patch {
        Json::Object(members) => {
            members.iter().flat_map(|(name, json)| leaves(&join(path, name), json)).collect()
        }
        _ => vec![(path.to_owned(), patch)],
    }
}

/// The merge patch that has these leaves.
pub fn nest(leaves: impl IntoIterator<Item = (String, Json)>) -> Json {
    let mut patch = Json::Object(Default::default());
    for (path, json) in leaves {
        let slot = segments(&path).fold(&mut patch, |parent, name| {
            if !parent.is_object() {
                parent.take();
            }
            &mut parent[name]
        });
        *slot = json;
    }
    patch
}
