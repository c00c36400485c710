//! What an `effect.toml` can say.

mod groups;
mod mistakes;
mod multigrid;
mod names;
mod passes;
mod textures;
