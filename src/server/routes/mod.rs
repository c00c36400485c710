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
mod presets;
mod recording;
mod signals;
mod watch;

use std::sync::Arc;

use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

use super::app::App;
use super::openapi::Description;

type Routes = OpenApiRouter<Arc<App>>;

type Shared = axum::extract::State<Arc<App>>;

pub fn all() -> Routes {
    let groups = [
        effects::routes(),
        params::routes(),
        drivers::routes(),
        signals::routes(),
        mappings::routes(),
        clock::routes(),
        recording::routes(),
        inspect::routes(),
        watch::routes(),
        presets::routes(),
        files::routes(),
        assets::routes(),
    ];
    let routes = groups.into_iter().fold(Routes::with_openapi(Description::openapi()), Routes::merge);
    routes.merge(super::socket::routes())
}
