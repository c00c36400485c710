//! All that bears on where a glTF at rest puts its vertices.

use base64::Engine;

use super::{samples, show, status};
use crate::cut::serve;
use crate::support::*;

const QUARTER_TURN: [f32; 4] = [0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2];

/// One node with a block from (-0.25, -0.5, -0.75) to (1, 0.5, 0.75).
struct Model(Json);

impl Model {
    fn new() -> Self {
        let mut json = samples::embedded_gltf();
        json["nodes"] = json!([{ "mesh": 0 }]);
        Self(json)
    }

    /// Adds an accessor, and gives its index.
    fn stored(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let mut push = |list: &str, item: Json| {
            let list = self.0[list].as_array_mut().unwrap();
            list.push(item);
            list.len() - 1
        };
        let uri = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes));
        let buffer = push("buffers", json!({ "byteLength": bytes.len(), "uri": uri }));
        let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
        push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let kind = if N == 16 { "MAT4".to_owned() } else { format!("VEC{N}") };
        self.stored(&kind, 5126, items.len(), bytemuck::cast_slice(items.as_flattened()))
    }

    fn primitive(&mut self) -> &mut Json {
        &mut self.0["meshes"][0]["primitives"][0]
    }

    /// Gives every vertex to one joint, by a weight in normalised bytes.
    fn bind(&mut self, set: usize, joint: u8, weight: u8) {
        let joints = self.stored("VEC4", 5121, 36, &[joint, 0, 0, 0].repeat(36));
        let weights = self.stored("VEC4", 5121, 36, &[weight, 0, 0, 0].repeat(36));
        self.0["accessors"][weights]["normalized"] = json!(true);
        self.primitive()["attributes"][format!("JOINTS_{set}")] = json!(joints);
        self.primitive()["attributes"][format!("WEIGHTS_{set}")] = json!(weights);
    }
}

#[test]
fn a_gltf_at_rest_is_placed_by_all_that_bears_on_it() {
    type Change = fn(&mut Model);
    let cases: [(&str, Change, [f32; 3], f32); _] = [
        (
            "a skin follows its joint, and not its own node",
            |model| {
                model.bind(0, 0, 255);
                let moved = glam::Mat4::from_translation(glam::Vec3::X).to_cols_array();
                model.0["skins"] = json!([{ "joints": [2], "inverseBindMatrices": model.floats(&[moved]) }]);
                model.0["nodes"] = json!([
                    { "rotation": QUARTER_TURN, "children": [1, 2] },
                    { "mesh": 0, "skin": 0, "translation": [9, 9, 9] },
                    {},
                ]);
            },
            [0.0, 1.375, 0.0],
            1.5,
        ),
        (
            "joints blend, in any set and outside the scene",
            |model| {
                model.bind(0, 0, 204);
                model.bind(1, 1, 51);
                model.0["skins"] = json!([{ "joints": [1, 2] }]);
                model.0["nodes"] = json!([{ "mesh": 0, "skin": 0 }, {}, { "translation": [0, 10, 0] }]);
            },
            [0.375, 2.0, 0.0],
            1.5,
        ),
        (
            "instances are scaled, turned and moved within their node",
            |model| {
                let attributes = json!({
                    "TRANSLATION": model.floats(&[[0.0; 3], [5.0, 0.0, 0.0]]),
                    "ROTATION": model.floats(&[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN]),
                    "SCALE": model.floats(&[[1.0; 3], [2.0; 3]]),
                });
                model.0["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
                model.0["nodes"][0]["extensions"] =
                    json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
                model.0["nodes"][0]["translation"] = json!([0, 0, 3]);
            },
            [2.875, 0.75, 3.0],
            6.25,
        ),
        (
            "a node's morph weights overrule its mesh's",
            |model| {
                model.primitive()["targets"] = json!([{ "POSITION": model.floats(&[[0.0, 4.0, 0.0]; 36]) }]);
                model.0["meshes"][0]["weights"] = json!([0.5]);
                model.0["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "mesh": 0, "weights": [1] }]);
            },
            [0.375, 3.0, 0.0],
            3.0,
        ),
        (
            "quantised positions",
            |model| {
                let floats: Vec<f32> = bytemuck::pod_collect_to_vec(&samples::gltf_buffer());
                let shorts: Vec<i16> = floats.iter().map(|number| (4.0 * number) as i16).collect();
                let positions = model.stored("VEC3", 5122, 36, bytemuck::cast_slice(&shorts));
                model.primitive()["attributes"]["POSITION"] = json!(positions);
                model.0["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            },
            [1.5, 0.0, 0.0],
            6.0,
        ),
        (
            "what is hidden, unknown or in another scene is passed over",
            |model| {
                let hidden = json!({ "KHR_node_visibility": { "visible": false } });
                model.0["nodes"] = json!([
                    { "mesh": 0, "children": [1], "camera": 7 },
                    { "mesh": 0, "scale": [5, 5, 5], "extensions": hidden },
                ]);
                model.0["scenes"] = json!([{ "name": "spare" }, { "nodes": [0] }]);
                model.0["materials"] = json!([{ "alphaMode": 3 }]);
                model.primitive()["attributes"]["_BATCHID"] = json!(0);
                model.0["accessors"][0].as_object_mut().unwrap().remove("min");
            },
            [0.375, 0.0, 0.0],
            1.5,
        ),
    ];
    let project = Project::new();
    let server = serve(&project, "cut");
    for (index, (rule, change, centre, longest_side)) in cases.into_iter().enumerate() {
        let (mut model, name) = (Model::new(), format!("{index}.gltf"));
        change(&mut model);
        project.write(&name, model.0.to_string());
        show(&server, &name);
        assert_eq!(server.get("/api/diagnostics"), json!([]), "{rule}");
        let status = status(&server);
        assert_close(&serde_json::from_value::<Vec<f32>>(status["centre"].clone()).unwrap(), &centre, 1e-5);
        assert_close(&[2.0 / status["scale"].as_f64().unwrap() as f32], &[longest_side], 1e-5);
    }
}
