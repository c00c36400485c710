//! The OpenAPI document.

use super::*;

#[test]
fn the_document_lists_exactly_the_methods_that_each_route_takes() {
    let server = serve_dots(&dots_project(), &[]);
    let document = server.get("/api/openapi.json");
    assert_eq!(document["openapi"], "3.1.0");
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() > 20);

    let mut ids = std::collections::HashSet::new();
    for (path, operations) in paths {
        let refusal = server.request("TRACE", &path.replace(['{', '}'], ""), "");
        let mut taken: Vec<_> =
            refusal.header("allow").split(',').filter(|m| *m != "HEAD").map(str::to_lowercase).collect();
        let mut listed: Vec<_> = operations.as_object().unwrap().keys().cloned().collect();
        taken.sort();
        listed.sort();
        assert_eq!(taken, listed, "{path}");

        for operation in operations.as_object().unwrap().values() {
            assert!(
                operation["summary"].is_string() && ids.insert(operation["operationId"].to_string()),
                "{operation}"
            );
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let in_path = parameters.filter(|parameter| parameter["in"] == "path");
            let names: Vec<_> =
                in_path.map(|parameter| format!("{{{}}}", parameter["name"].as_str().unwrap())).collect();
            assert_eq!(
                names,
                path.split('/').filter(|part| part.starts_with('{')).collect::<Vec<_>>(),
                "{path}"
            );
        }
    }
    for reference in document.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} leads nowhere");
    }
}
