//! Meshes as people have them.

use glam::{DVec3, Vec3};

use crate::cut::reference::{self, Hole, Scene, Triangle};
use crate::cut::{assert_exact, geometry, serve, uncut};
use crate::support::*;

mod gltf;
mod looks;
mod samples;

/// The samples' block, as the effect should place it.
fn placed() -> Vec<Triangle> {
    reference::block([-1.0, -0.5, -0.75], [1.0, 0.5, 0.75])
}

fn drilled() -> Scene {
    Scene { holes: vec![Hole::sphere([0.1, 0.4, 0.5], 0.45)], ..uncut() }
}

fn serve_drilled(project: &Project) -> Server {
    let server = serve(project, "cut");
    server.patch("/api/params/cut", json!(drilled()));
    server
}

fn show(server: &Server, mesh: &str) -> Image {
    geometry(server, json!({ "mesh": mesh }))
}

fn status(server: &Server) -> Json {
    server.get("/api/status")["scenes"]["mesh"].clone()
}

#[track_caller]
fn only_diagnostic(server: &Server) -> Json {
    let diagnostics = server.get("/api/diagnostics");
    assert_eq!(diagnostics.as_array().unwrap().len(), 1, "{diagnostics}");
    diagnostics[0].clone()
}

#[test]
fn every_format_gives_the_same_solid_with_hard_edges() {
    let inside_out: Vec<Triangle> = samples::triangles().into_iter().map(|[a, b, c]| [a, c, b]).collect();
    let faces_first =
        samples::obj().split_once("vt").map(|(points, rest)| format!("vt{rest}{points}")).unwrap();
    let files: [(&str, Vec<u8>); _] = [
        ("block.obj", samples::obj().into()),
        ("mes modèles/Würfel 2.OBJ", as_windows_saves(&samples::obj().replace(' ', "\t")).into()),
        ("wide.obj", as_utf16(&samples::obj())),
        ("noted.obj", samples::obj().replace('\n', " # from C:\\\n").replace("f ", "f \\\n").into()),
        ("inside out.obj", reference::obj(&inside_out).into()),
        ("lines.obj", format!("{}f 1 2\nf 3\nf\n", samples::obj()).into()),
        ("faces first.obj", faces_first.into()),
        ("spaced.stl", samples::ascii_stl().replace("end", "end ").into()),
        (
            "one line.stl",
            samples::ascii_stl().replacen("solid", "solid a vertex", 1).replace('\n', " ").into(),
        ),
        ("terse.stl", samples::ascii_stl().replace("endloop\n", "").replace("endsolid", "").into()),
        ("uncounted.stl", samples::binary_stl(0)),
        ("stray.ply", samples::ascii_ply().replace("element", "Made by hand\n\n  element").into()),
        ("loose.ply", samples::ascii_ply().replace(" 0\n", " .0\n\n").replace("14 ", "14.\n").into()),
        ("strips.ply", samples::strips_ply().into()),
        ("stray binary.ply", [&b"ply\ncomment caf\xe9\r\n"[..], &samples::big_endian_ply()[3..]].concat()),
        ("ascii.stl", samples::ascii_stl().into()),
        ("LOUD.STL", as_windows_saves(&samples::ascii_stl().to_uppercase()).into()),
        ("wide.stl", as_utf16(&samples::ascii_stl())),
        ("binary.Stl", samples::binary_stl(12)),
        ("ascii.ply", samples::ascii_ply().into()),
        ("windows.ply", as_windows_saves(&samples::ascii_ply()).into()),
        ("old mac.ply", samples::ascii_ply().replace('\n', "\r").into()),
        ("binary.PLY", samples::big_endian_ply()),
        ("parts/external.gltf", samples::gltf(Some("data/the%20block.bin")).to_string().into()),
        ("embedded.gltf", as_windows_saves(&samples::embedded_gltf().to_string()).into()),
        ("block.GLB", samples::glb()),
    ];
    let project = Project::new();
    project.write("parts/data/the block.bin", samples::gltf_buffer());
    let server = serve_drilled(&project);
    let mut first = None;
    for (name, bytes) in files {
        project.write(name, bytes);
        let image = show(&server, name);
        assert_eq!(server.get("/api/diagnostics"), json!([]), "{name}");
        let status = status(&server);
        assert_eq!(
            [&status["name"], &status["centre"], &status["scale"]],
            [&json!(name), &json!([12.0, 1.0, -1.5]), &json!(0.5)]
        );
        match &first {
            Some(first) => assert!(image.distance(first) < 1e-4, "{name}"),
            None => first = Some(image),
        }
    }
    let image = first.unwrap();
    assert!(assert_exact(&image, &placed(), &drilled()) > 100);
    let parts = server.raw("parts");
    for (pixel, _) in image.pixels().zip(parts.pixels()).filter(|(_, parts)| parts[0] == 1.0) {
        assert!(Vec3::from_slice(pixel).max_element() > 0.9999, "{pixel:?} is along no axis");
    }
}

#[test]
fn normals_are_the_files_own_or_else_smooth_across_gentle_edges() {
    let project = Project::new();
    let server = serve(&project, "cut");
    let scene = uncut();
    server.patch("/api/params/cut", json!(scene));
    let image = show(&server, "sphere");
    for (ray, pixel) in
        scene.camera.rays(image.width, image.height).zip(image.pixels()).filter(|(_, pixel)| pixel[3] > 0.0)
    {
        let point = ray.origin + f64::from(pixel[3]) * ray.direction;
        assert_close(pixel, &point.as_vec3().to_array(), 0.005);
    }

    project.write("leaning.obj", format!("vn 1 2 2\n{}", samples::obj().replace("/1", "//1")));
    assert_close(show(&server, "leaning.obj").centre(), &[1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0], 1e-3);
}

#[test]
fn a_mesh_far_from_its_origin_keeps_its_shape() {
    let far: Vec<Triangle> =
        placed().into_iter().map(|triangle| triangle.map(|p| p + DVec3::splat(5e7))).collect();
    let project = Project::new();
    project.write("site.obj", reference::obj(&far));
    assert_exact(&show(&serve_drilled(&project), "site.obj"), &placed(), &drilled());
}

#[test]
fn an_open_mesh_is_clipped_plainly_where_it_leaks_and_says_so_once() {
    let project = Project::new();
    let mut bottomless = placed();
    bottomless.retain(|triangle| triangle.iter().any(|corner| corner.y > 0.0));
    project.write("open.obj", reference::obj(&bottomless));
    let server = serve_drilled(&project);
    let image = show(&server, "open.obj");

    let (scene, mut through, mut walls) = (drilled(), 0, 0);
    for (ray, pixel) in scene.camera.rays(image.width, image.height).zip(image.pixels()) {
        let Some(hit) = scene.first_hit(&placed(), ray).filter(|hit| hit.cut_normal.is_some()) else {
            continue;
        };
        let at_bottom = ray.origin + ray.direction * (-0.5 - ray.origin.y) / ray.direction.y;
        let leaks = at_bottom.x.abs() < 1.0 && at_bottom.z.abs() < 0.75;
        assert_close(&pixel[3..], &[if leaks { 0.0 } else { hit.t as f32 }], 1e-3);
        *if leaks { &mut through } else { &mut walls } += 1;
    }
    assert!(through > 20 && walls > 20, "{through} rays leak and {walls} meet a wall");

    geometry(&server, json!({ "fill_percent": 50 }));
    assert_eq!(only_diagnostic(&server)["severity"], "warning");
    assert_eq!(server.log().matches("the mesh is open").count(), 1);
}

#[test]
fn a_bad_file_names_its_cause_and_the_old_mesh_stays() {
    let edited = |pointer: &str, value: Json| {
        let mut gltf = samples::embedded_gltf();
        *gltf.pointer_mut(pointer).unwrap() = value;
        gltf.to_string().into_bytes()
    };
    let files: [(&str, Vec<u8>, &str); _] = [
        ("word.obj", "v 0 0 0\nv 1,5 0 0\n".into(), "word.obj:2:1: error: `1,5` is not a number"),
        ("index.obj", "v 0 0 0\nf 1 1 7\n".into(), "`7` is none of the 1 vertices"),
        ("endless.obj", "v 0 nan 0\n".into(), "finite"),
        ("empty.obj", Vec::new(), "no triangles"),
        ("dot.obj", "v 1 1 1\nf 1 1 1\n".into(), "no triangles"),
        ("packed.obj", b"\x1f\x8b\x08\0\0".into(), "compressed with gzip"),
        ("pointer.stl", "version https://git-lfs.github.com/spec/v1\n".into(), "Git LFS"),
        ("short.stl", samples::binary_stl(13), "holds 12 of its 13 triangles"),
        ("half.stl", samples::ascii_stl().replace("endloop\nendfacet\nendsolid", "").into(), "cut short"),
        ("half.ply", samples::ascii_ply().replace("face 6", "face 7").into(), "cut short"),
        (
            "old.gltf",
            r#"{"asset": {"version": "1.0"}, "scene": "main"}"#.into(),
            "export it again as glTF 2.0",
        ),
        ("old.glb", b"glTF\x01\0\0\0".into(), "export it again as glTF 2.0"),
        ("text.gltf", edited("/nodes/1/mesh", json!("box")), "nodes[1].mesh: invalid type"),
        ("private.gltf", edited("/buffers/0/uri", json!("config.toml")), "must end in .bin"),
        ("huge.stl", samples::binary_stl(20_000_000), "limit of 2750000 triangles"),
        ("huge.ply", samples::ascii_ply().replace("face 6", "face 4000000000").into(), "limit of"),
        ("short.ply", samples::big_endian_ply()[..250].into(), "cannot read it as PLY"),
        (
            "typo.ply",
            samples::ascii_ply().replace("double y", "dubble y").into(),
            "typo.ply:5:1: error: cannot read",
        ),
        ("short.glb", samples::glb()[..100].into(), "cannot read it as glTF"),
        (
            "draco.gltf",
            edited("/extensionsRequired/0", json!("KHR_draco_mesh_compression")),
            "compressed with KHR_draco",
        ),
        ("long.gltf", edited("/accessors/0/count", json!(39)), "shorter than its accessors"),
        ("circle.gltf", edited("/nodes/0/children/0", json!(0)), "its own ancestor"),
        ("lost.gltf", edited("/buffers/0/uri", json!("lost.bin")), "no file `lost.bin`"),
        ("up.gltf", edited("/buffers/0/uri", json!("%2e%2e/block.bin")), "outside the project"),
        ("url.gltf", edited("/buffers/0/uri", json!("file:block.bin")), "outside the project"),
        ("block.fbx", "Kaydara".into(), "must end in one of .gltf, .glb, .obj, .stl, .ply"),
    ];
    let project = Project::new();
    let server = serve_drilled(&project);
    let old = show(&server, "cube");
    for (name, bytes, cause) in files {
        project.write(name, bytes);
        assert_eq!(show(&server, name).distance(&old), 0.0, "{name}");
        let found = only_diagnostic(&server);
        let said = format!(
            "{}:{}:{}: {}: {}",
            found["file"], found["line"], found["column"], found["severity"], found["message"]
        );
        let said = said.replace('"', "");
        assert!(said.starts_with(name) && said.contains(cause), "{said}");
    }
    let output = project.run(&["render", "cut", "--set", "mesh=\"short.stl\"", "-o", "none.png"]);
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_mesh_loads_again_when_it_or_its_buffer_is_saved() {
    let project = Project::new();
    let server = serve_drilled(&project);
    show(&server, "parts/block.gltf");
    assert!(only_diagnostic(&server)["message"].as_str().unwrap().contains("there is no file"));

    let centre_becomes = |x: f64| wait_until("the mesh", || status(&server)["centre"][0] == x);
    let mut gltf = samples::gltf(Some("block.bin"));
    project.write("parts/block.bin", samples::gltf_buffer()).write("parts/block.gltf", gltf.to_string());
    centre_becomes(12.0);
    gltf["nodes"][0]["translation"][0] = json!(7);
    project.write("parts/block.gltf", gltf.to_string());
    centre_becomes(7.0);
    assert_exact(&server.raw("geometry"), &placed(), &drilled());

    project.write("parts/block.bin", "cut short");
    wait_until("the error", || server.get("/api/diagnostics") != json!([]));
    project.write("parts/block.bin", samples::gltf_buffer());
    server.wait_until_mended();
}
