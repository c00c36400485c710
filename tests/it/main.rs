//! End-to-end tests: each starts the real binary on a real driver.

// Some of it serves only the tests that send signals or read `/proc`.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]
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
mod library;
mod liquid;
mod live;
mod lsp;
mod manifest;
mod meshes;
mod osc;
mod portable;
mod presets;
mod reload;
mod renders;
mod scripting;
mod shaders;
mod spill;
mod stored;
mod stream;
mod translate;
mod tuning;
mod visitors;
mod window;
