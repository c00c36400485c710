//! The built-in effects on the least that any GPU has, watched by Vulkan's validation layers.
#![cfg(target_os = "linux")]

use crate::support::*;

#[test]
fn built_in_effects_need_only_the_default_limits_and_use_vulkan_rightly() {
    let project = Project::new();
    let effects = project.serve(&["--paused"]).get("/api/effects");
    for effect in effects.as_array().unwrap() {
        let name = effect["name"].as_str().unwrap();
        let mut command = project.command();
        command.env("CUTWATER_PORTABLE", "1").env("VK_LOADER_DEBUG", "layer");
        command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
        // Layers that are older than the driver do not know all the properties that wgpu asks it for.
        command.env("VK_LAYER_MESSAGE_ID_FILTER", "VUID-VkPhysicalDeviceProperties2-pNext-pNext");
        let output = command
            .args(["render", name, "--size", "32x24", "--time", "0.02", "-o", "out.png"])
            .output()
            .unwrap();
        let [findings, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{name}: {log}");
        assert!(
            log.contains("Inserted device layer \"VK_LAYER_KHRONOS_validation\""),
            "`./dev test` installs the layers"
        );
        assert!(!findings.contains("Validation"), "{name}: {findings}");
    }
}
