//! A live-coding shader playground. Each module may import only those listed above it.

mod diagnostic;

mod files;

mod picture;

pub mod texture;

pub mod sound;

mod video;

mod formula;

pub mod params;

mod shader;

pub mod scene;

mod effect;

mod translate;

pub mod project;

mod gpu;

mod playground;

mod renderer;

mod inspect;

mod engine;

mod export;

mod stream;

mod control;

mod server;

mod window;

pub mod cli;
