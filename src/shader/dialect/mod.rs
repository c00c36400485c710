//! The tools whose shaders run as they stand. A file's ending says which language it is in.

mod endings;

pub use endings::{ENDINGS, Language, ending_for, is_shader, stem};
