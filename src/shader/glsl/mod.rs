//! The GLSL of WebGL and of desktop drivers, adapted until naga takes it and means the same by it.
//!
//! The text is preprocessed (`tokens`), written again (`adapter`), and parsed by naga; `map` leads back from
//! naga's spans to the user's files.

mod adapter;
mod atomics;
mod calls;
mod code;
mod declaration;
mod entry;
mod expression;
mod function;
mod growth;
mod helpers;
mod hint;
mod host;
mod inputs;
mod interface;
mod map;
mod numbers;
mod returns;
mod statement;
mod textures;
mod tokens;
mod translation;
mod variable;
mod wording;

pub use self::atomics::CELLS;
pub use self::host::{CHANNELS, EPILOGUE, Host, MOUSE};
pub use self::translation::{Translation, translate};
