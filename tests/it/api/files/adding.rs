//! Uploads and imports.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

#[test]
fn a_mesh_is_uploaded_with_the_files_that_it_names() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let upload = |query: &str, body: &str| server.request("POST", &format!("/api/assets?{query}"), body);
    let lacking = || server.get("/api/assets/lacking?mesh=meshes/part/part.obj");
    let obj = "mtllib paints/part.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3";
    for path in ["meshes/part/part.obj", "meshes/part-2/part.obj"] {
        assert_eq!(upload("name=part.obj&place=folder", obj).json()["path"], path);
    }
    let materials = "meshes/part/paints/part.mtl";
    assert_eq!(lacking(), json!([materials]));
    assert_eq!(upload(&format!("name={materials}&place=path"), "newmtl wood\nmap_Kd wood.png").status, 201);
    assert_eq!(lacking(), json!(["meshes/part/paints/wood.png"]));
    upload(&format!("name={materials}&place=path"), "other").assert_problem(412, "exists already");
    for path in ["meshes/../a.png", "images/a.png", "meshes/.a/b.png", "meshes/effect.toml", "/meshes/a.png"]
    {
        upload(&format!("name={path}&place=path"), "").assert_problem(422, path);
    }
}

#[test]
fn meshes_that_name_one_file_outside_their_folders_each_keep_their_own() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let obj = "mtllib ../paints/part.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3";
    for name in ["first", "second"] {
        server.post(&format!("/api/assets?name={name}.obj&place=folder"), obj);
        let lacking = || server.get(&format!("/api/assets/lacking?mesh=meshes/{name}/{name}.obj"));
        let materials = format!("meshes/{name}/_up/paints/part.mtl");
        assert_eq!(lacking(), json!([materials]));
        server.post(
            &format!("/api/assets?name={materials}&place=path"),
            format!("newmtl wood\nmap_Kd {name}.png"),
        );
        assert_eq!(lacking(), json!([format!("meshes/{name}/_up/paints/{name}.png")]));
    }
}

#[test]
fn an_empty_file_is_refused_and_leaves_nothing() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    for (route, file) in [
        ("assets?name=a.png", "images/a.png"),
        ("assets?name=a.obj&place=folder", "meshes/a"),
        ("assets?name=meshes/a/a.bin&place=path", "meshes/a"),
        ("import?name=a.wgsl", "shaders/a.wgsl"),
        ("import?name=a.json&beside=dots", "shaders/dots.json"),
    ] {
        server.refuses("POST", &format!("/api/{route}"), "", 422, "is empty");
        assert!(!project.path(file).exists(), "{file}");
    }
}

#[test]
fn uploads_land_in_the_asset_folders_and_overwrite_nothing() {
    let project = dots_project();
    project.write("models/old.OBJ", "").write(".private/scan.png", "").write("notes.txt", "");
    let server = serve_dots(&project, &[]);
    let upload =
        |name: &str, body: &str| server.post(&format!("/api/assets?name={name}"), body)["path"].clone();
    assert_eq!(upload("photo.PNG", "one"), "images/photo.png");
    assert_eq!(upload("photo.png", "two"), "images/photo-2.png");
    assert_eq!(upload("photo.png", "one"), "images/photo.png");
    assert_eq!(upload("..%2F..%5C.h%C3%A9:n.stl", &"x".repeat(9 << 20)), "meshes/hé-n.stl");
    assert_eq!(project.read("images/photo.png"), "one");
    server.refuses("POST", "/api/assets?name=config.toml", "", 422, "must end in one of .");

    let kinds = server.get("/api/assets")["kinds"].clone();
    let images = kinds[0]["files"].as_array().unwrap();
    assert_eq!(images[..2], ["images/photo-2.png", "images/photo.png"]);
    assert!(images[2..].iter().all(|built_in| built_in.as_str().unwrap().starts_with("shaders/")));
    assert!(images.contains(&json!("shaders/mosaic/sunset.jpg")));
    assert_eq!(server.get("/api/schema/cut")["properties"]["mesh"]["x-accepts"], kinds[1]["kind"]);
    assert_eq!(kinds[1]["files"], json!(["meshes/hé-n.stl", "models/old.OBJ"]));

    let announce = |bytes: u64| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        write!(stream, "POST /api/assets?name=big.png HTTP/1.1\r\nContent-Length: {bytes}\r\n\r\n").unwrap();
        stream
    };
    let mut status_line = [0; 12];
    announce((256 << 20) + 1).read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");
    let cut_short = announce(1000);
    wait_until("a draft", || drafts(&project.path("images")) == 1);
    drop(cut_short);
    wait_until("nothing of it", || fs::read_dir(project.path("images")).unwrap().count() == 2);
}

#[test]
fn a_shader_becomes_an_effect_in_its_own_language() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    for (query, shader, file) in [
        ("", TOY, "pasted.glsl"),
        ("", PLAIN, "pasted-2.wgsl"),
        ("?name=dots.txt", PLAIN, "dots-2.wgsl"),
        ("?name=cut.wgsl", TOY, "cut-2.glsl"),
        ("?name=..%2F%23glow.frag", TOY, "glow.frag"),
    ] {
        let added = server.post(&format!("/api/import{query}"), shader)[0].clone();
        assert_eq!(added["file"], file);
        server.switch(&added["effect"]);
        assert_shows(&server, if shader == TOY { [0.0, 1.0, 0.0] } else { [0.0, 0.0, 1.0] });
    }
    let image = json!({"type": "image", "name": "Image", "code": TOY, "inputs": [], "outputs": []});
    let export =
        json!({"info": {"id": "abc123", "name": "Green", "username": "someone"}, "renderpass": [image]});
    assert_eq!(server.post("/api/import", export)[0]["file"], "green/effect.toml");
    server.switch("green");
    server.refuses("POST", "/api/import", "milk, eggs", 422, "not a shader");
    server.post("/api/import?name=any.json&beside=dots-2", "{}");
    assert_eq!(project.read("shaders/dots-2.json"), "{}");
    server.refuses("POST", "/api/import?name=any.sh&beside=dots-2", "", 422, "only a .vs or .json");
}
