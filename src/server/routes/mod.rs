//! The HTTP routes. Each describes itself, and the OpenAPI document is made from that.

mod assets;
mod channel;
mod clock;
mod drivers;
mod effects;
mod files;
mod inspect;
mod mappings;
mod object;
mod params;
mod presets;
mod recording;
mod renders;
mod signals;
mod translation;
mod watch;

use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::map_request_with_state;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

use super::app::App;
use super::openapi::Description;

type Routes = OpenApiRouter<Arc<App>>;

type Shared = axum::extract::State<Arc<App>>;

pub fn all(app: &Arc<App>) -> Routes {
    let groups = [
        effects::routes(),
        params::routes(),
        drivers::routes(),
        signals::routes(),
        mappings::routes(),
        clock::routes(),
        recording::routes(),
        renders::routes(),
        translation::routes(),
        watch::routes(),
        presets::routes(),
        files::routes(),
        assets::routes(),
        super::socket::routes(),
    ];
    let routes = groups.into_iter().fold(Routes::with_openapi(Description::openapi()), Routes::merge);
    // The picture needs no effect but its own.
    routes.route_layer(map_request_with_state(app.clone(), after_first_loads)).merge(inspect::routes())
}

async fn after_first_loads(app: Shared, request: Request) -> Request {
    app.engine.loaded().await;
    request
}
