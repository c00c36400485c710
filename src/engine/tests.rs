//! A lost device, which nothing outside the process can bring about safely.

use super::*;
use crate::params::{Method, Update};
use crate::project::{Config, Memory, Project};

const GREY: &str = "@group(0) @binding(0) var<uniform> grey: f32;
@fragment fn main() -> @location(0) vec4f { return vec4f(grey); }";

/// The first red byte, once there is a picture again or a reason why not.
async fn shown(engine: &Engine) -> Result<u8, Error> {
    for _ in 0..1000 {
        match engine.picture(View::default()).await {
            Err(Error::Unavailable(_)) => tokio::time::sleep(std::time::Duration::from_millis(20)).await,
            settled => return settled.map(|picture| picture.rgba[0]),
        }
    }
    panic!("the engine did not come back");
}

#[tokio::test]
async fn a_lost_device_is_rebuilt_and_a_source_that_loses_it_twice_waits_for_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("grey.wgsl");
    std::fs::write(&path, GREY).unwrap();
    let options = Options { effect: None, size: [8, 8], paused: false, memory: Memory::Fresh };
    let engine = Engine::start(Project::open(&path).unwrap(), &Config::default(), options).unwrap();
    let update = Update { method: Method::Put, path: "grey".into(), value: 0.2.into(), transition: None };
    engine.store().apply("grey", &update).unwrap();
    assert_eq!(shown(&engine).await.unwrap(), 51);

    engine.latest().unwrap().lose_device();
    assert_eq!(shown(&engine).await.unwrap(), 51);
    assert_eq!(engine.diagnostics(), []);

    engine.latest().unwrap().lose_device();
    assert!(
        shown(&engine).await.unwrap_err().to_string().contains("the GPU was lost while running this effect")
    );
    assert!(engine.activate("grey").await.is_err());

    std::fs::write(&path, GREY.replace("(grey)", "(2 * grey)")).unwrap();
    engine.reload("grey.wgsl").await;
    assert_eq!(shown(&engine).await.unwrap(), 102);
    assert_eq!(engine.diagnostics(), []);
}
