//! An effect's shaders in another engine's language.

use std::io::{Cursor, Write};
use std::sync::Arc;

use axum::http::HeaderName;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::prelude::*;
use crate::effect::Plan;
use crate::engine::Error;
use crate::files::Overlaid;
use crate::playground::Command;
use crate::shader::Compiler;
use crate::translate::{Effect, File, Language};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_translation))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TranslationQuery {
    #[param(inline)]
    to: Language,
}

/// Translate an effect for another engine
///
/// As `cutwater translate` does, with the code and the values that run now.
#[utoipa::path(get, path = "/api/effects/{effect}/translation.zip", tag = "output",
    params(("effect" = String, Path, example = "lantern"), TranslationQuery),
    responses((status = OK, description = "A file for each pass", content_type = "application/zip")))]
async fn get_translation(
    app: AppState,
    Path(name): Path<String>,
    Query(TranslationQuery { to }): Query<TranslationQuery>,
) -> Result<impl IntoResponse> {
    app.access.refuse_visitors("nothing can be exported")?;
    let _turn = app.probes.acquire().await;
    let (values, live) = (app.engine.driven(&app.require(&name)?), app.engine.status());
    let saved =
        app.engine.opening(&name, live.time).await?.commands.into_iter().find_map(|command| match command {
            Command::Save { effect, main, files, .. } if effect == name => Some((main?, files)),
            _ => None,
        });
    let (main, overlay) = saved.ok_or_else(|| app.engine.why_not_running(&name))?;
    let headers = attachment(&format!("{name}-{}.zip", to.to_string().to_lowercase()));
    let archive = app.blocking(move |app| {
        let files = Overlaid { files: Arc::new(app.engine.project().clone()), overlay };
        let plan = Plan::load_for_size(&main, &files, &Compiler::default(), None, Some(live.size))
            .map_err(Error::Broken)?;
        let effect = Effect {
            name: &name,
            plan: &plan,
            files: &files,
            values: &values,
            size: live.size,
            time: live.time,
        };
        Ok(zipped(&effect.translate(to).map_err(Error::Broken)?)?)
    });
    Ok((headers, archive.await?))
}

fn zipped(files: &[File]) -> anyhow::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for File { name, text } in files {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(text.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// The headers of a file that a browser is to save under this name.
pub fn attachment(name: &str) -> [(HeaderName, String); 2] {
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    [(header::CONTENT_TYPE, kind.to_string()), (header::CONTENT_DISPOSITION, disposition)]
}
