//! End-to-end tests: each starts the real binary on a real driver.

mod support;

mod access;
mod api;
mod bottle;
mod cli;
mod cut;
mod dialects;
mod engine;
mod examples;
mod export;
mod flood;
mod glsl;
mod guard;
mod inspect;
mod liquid;
mod live;
mod lsp;
mod manifest;
mod meshes;
mod osc;
mod portable;
mod presets;
mod reload;
mod scripting;
mod shaders;
mod spill;
mod stored;
mod tuning;
mod visitors;
mod window;
