//! What an `effect.toml` can say.

mod mistakes;
mod multigrid;
mod passes;
