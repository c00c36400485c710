//! The HTTP routes. Each describes itself, and the OpenAPI document is made from that.

mod assets;
mod channel;
mod clock;
mod drivers;
mod effects;
mod files;
mod inspect;
mod mappings;
mod params;
mod prelude;
mod presets;
mod renders;
mod signals;
mod translation;
mod watch;

use utoipa::OpenApi;

use super::openapi::Description;
use prelude::Routes;

pub fn all() -> Routes {
    let groups = [
        effects::routes(),
        params::routes(),
        drivers::routes(),
        signals::routes(),
        mappings::routes(),
        clock::routes(),
        renders::routes(),
        translation::routes(),
        watch::routes(),
        presets::routes(),
        files::routes(),
        assets::routes(),
        super::socket::routes(),
        inspect::routes(),
    ];
    groups.into_iter().fold(Routes::with_openapi(Description::openapi()), Routes::merge)
}
