//! The core needs no GPU and no window.

use std::process::Command;

/// Parts of the names of crates that bind a graphics or window library.
const GRAPHICAL: [&str; 14] = [
    "vulkan",
    "wgpu",
    "glutin",
    "glow",
    "winit",
    "egui",
    "wayland",
    "x11",
    "xcb",
    "sdl",
    "raw-window",
    "glslang",
    "shaderc",
    "jarvig_render",
];

#[test]
fn the_core_depends_on_no_gpu_or_window_crate() {
    let arguments = ["tree", "--package", "jarvig_core", "--edges", "normal,build", "--prefix", "none", "--offline"];
    let tree = Command::new(env!("CARGO"))
        // The question is what the core needs alone, not with the features that the editor asks for.
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .args(arguments)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let text = String::from_utf8(tree.stdout).unwrap();
    let crates: Vec<&str> = text.lines().filter_map(|line| line.split(' ').next()).collect();

    assert!(crates.contains(&"glam"), "the tree was not read: {text}");
    let is_graphical =
        |name: &str| name == "ash" || name == "libloading" || GRAPHICAL.iter().any(|part| name.contains(part));
    assert_eq!(crates.into_iter().find(|name| is_graphical(name)), None);
}
