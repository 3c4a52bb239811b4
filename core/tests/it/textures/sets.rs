use std::fs;
use std::path::{Path, PathBuf};

use image::{GrayImage, ImageFormat};
use jarvig_core::internal::texture::{Channel, GreenChannel, TextureSet, check_texture_set};
use tempfile::TempDir;

use super::encoded;

/// `files` are separated by commas. Whatever its name, each is a PNG.
fn folder_of(files: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for path in files.split(", ").map(|file| folder.path().join(file)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, encoded(GrayImage::new(1, 1), ImageFormat::Png)).unwrap();
    }
    folder
}

/// Each map that is found, with its file's place in `files`, as in `color 0, rough 1g`. A `-` marks an inverted one.
fn maps_of(files: &str) -> String {
    let folder = folder_of(files);
    let set = TextureSet::open(folder.path()).unwrap();
    let file = |path: PathBuf| files.split(", ").position(|file| folder.path().join(file) == path).unwrap().to_string();
    let channel = |it: Channel| {
        format!("{}{}{}", if it.is_inverted { "-" } else { "" }, file(it.file), ["", "g", "b", "a"][it.index])
    };
    let normal = set.normal(GreenChannel::Down).map(|(path, green)| format!("{} {green:?}", file(path)));
    let [occlusion, roughness, metalness] = set.surface().map(|it| it.map(channel));
    let maps = [
        ("color", set.color().map(file)),
        ("normal", normal),
        ("ao", occlusion),
        ("rough", roughness),
        ("metal", metalness),
        ("opacity", set.opacity().map(channel)),
        ("glow", set.emission().map(file)),
    ];
    maps.into_iter().filter_map(|(role, found)| Some(format!("{role} {}", found?))).collect::<Vec<_>>().join(", ")
}

fn warnings(folder: &Path) -> Vec<String> {
    check_texture_set(folder).iter().map(|problem| problem.message.clone()).collect()
}

#[test]
fn sets_are_read_as_their_makers_name_them() {
    for (files, maps) in [
        // ambientCG.
        (
            "Fence007_1K-JPG_Color.jpg, Fence007_1K-JPG_NormalDX.jpg, Fence007_1K-JPG_Opacity.jpg, Fence007.png",
            "color 0, normal 1 Down, opacity 2",
        ),
        ("PaintedMetal004_2K_Color.png, PaintedMetal004_2K_Emission.png, PaintedMetal004.png", "color 0, glow 1"),
        // Poly Haven.
        (
            "textures/rock_diff_2k.jpg, textures/rock_nor_gl_2k.png, textures/rock_arm_2k.jpg, rock_2k.gltf",
            "color 0, normal 1 Up, ao 2, rough 2g, metal 2b",
        ),
        ("rusty_metal_diff_1k.webp, rusty_metal_rough_1k.ktx2, rusty_metal_rough_ao_1k.png", "color 0, rough 1"),
        ("a_diff_1k.png, a_diff_4k.png, a_diff_8k.png", "color 1"),
        // Substance, with its presets for Unreal, glTF and Unity.
        (
            "Crate_Base_Color.png, Crate_Normal_OpenGL.png, Crate_Mixed_AO.png, Crate_Metallic.png, Crate_Emissive.png",
            "color 0, normal 1 Up, ao 2, metal 3, glow 4",
        ),
        ("A_BaseColor.1001.png, A_OcclusionRoughnessMetallic.1001.png", "color 0, ao 1, rough 1g, metal 1b"),
        ("A_baseColor.png, A_metallicRoughness.png, A_occlusion.png", "color 0, ao 2, rough 1g, metal 1b"),
        ("A_AlbedoTransparency.png, A_MetallicSmoothness.png", "color 0, rough -1a, metal 1, opacity 0a"),
        ("A_BaseMap.png, A_MaskMap.png, A_NormalMap.png", "color 0, normal 2 Down, ao 1g, rough -1a, metal 1"),
        // Blender.
        ("Wall Base Color.png, Wall Metallic-Roughness.png, Wall Alpha.png", "color 0, rough 1g, metal 1b, opacity 2"),
        ("A_BaseColor-A_Alpha.png, A_Metallic-A_Roughness.png", "color 0, rough 1g, metal 1b, opacity 0a"),
        ("a_diff_1k.jpg, a_ao_1k-a_rough_1k-a_metal_1k.png", "color 0, ao 1, rough 1g, metal 1b"),
        ("metal-color.png, metal-roughness.png", "color 0, rough 1"),
        ("Wall.Diffuse.001.png, Wall.Emission Color.png", "color 0, glow 1"),
        // Quixel, and Unreal.
        ("vl3kc_4K_Albedo.jpg, vl3kc_4K_Normal_LOD0.jpg, vl3kc_4K_Gloss.jpg", "color 0, normal 1 Down, rough -2"),
        ("x_2K_Albedo.jpg, x_2K_Gloss.jpg, x_2K_Roughness.jpg, Thumbs/x_1K_AO.jpg", "color 0, rough 2"),
        ("T_Rock_B.png, T_Rock_N.png, T_Rock_ORM.png", "color 0, normal 1 Down, ao 2, rough 2g, metal 2b"),
        ("Wall_A.png, Wall_B.png", ""),
        // Any letter case and separator, a folder within the folder, and what macOS leaves.
        ("Oak/Textures/OAK-BASECOLOR-2048x2048.PNG, Oak/Textures/oakAO.JPEG, __MACOSX/._a.png", "color 0, ao 1"),
        ("color.png, ._x_Color.png, roughness.jpg, x_Metalness.usdc", "color 0, rough 2"),
        // A material's own name may end as a map's does.
        ("Sheet_Metal_Color.png, Sheet_Metal_Roughness.png", "color 0, rough 1"),
        ("Rain_Coat_Color.png, Rain_Coat_Roughness.png", "color 0, rough 1"),
        ("Glow_Color.png", "color 0"),
        ("Lamp_Color.png, Lamp_Specular_Color.png", "color 0"),
        // One map in two files.
        ("A_Color.jpg, A_Color.png, A_Albedo.png, A_ORM.png, A_rough.jpg", "color 1, ao 3, rough 4, metal 3b"),
        // Two materials.
        ("B_Albedo.png, B_Rough.png, A_Albedo.png, A_Roughness.png, A_Opacity.png", "color 0, rough 1"),
    ] {
        assert_eq!(maps_of(files), maps, "{files}");
    }
}

#[test]
fn a_normal_maps_name_outranks_the_materials_convention() {
    for convention in [GreenChannel::Up, GreenChannel::Down] {
        let read_as = |files| TextureSet::open(folder_of(files).path()).unwrap().normal(convention).unwrap().1;
        assert_eq!(read_as("A_NormalDX.png, A_NormalGL.png"), convention);
        assert_eq!(read_as("A_Normal_DirectX.png"), GreenChannel::Down);
        assert_eq!(read_as("a_nor_gl_1k.png"), GreenChannel::Up);
        assert_eq!(read_as("A_Normal.png"), convention);
    }
}

#[test]
fn a_set_that_loses_nothing_has_no_warning() {
    let files = "A_2K_Color.png, A_4K_Color.png, A_2K_NormalGL.png, A_2K_NormalDX.png, A.png, A_Preview.jpg, A.mtlx";
    assert_eq!(warnings(folder_of(files).path()), [""; 0]);
}

#[test]
fn each_image_that_is_not_used_has_one_warning_with_the_reason() {
    let folder = folder_of("A_Color.png, A_Color.jpg, A_Height.png, textures/A_Sparkle.png, A_Normal.exr, A_AO.png");
    fs::write(folder.path().join("A_Roughness.png"), "version https://git-lfs.github.com/spec/v1\n").unwrap();
    fs::write(folder.path().join("A_Metallic.png"), b"\x89PNG\r\n\x1a\n and no more").unwrap();
    let found = warnings(folder.path());
    let wanted = [
        ("A_Color.jpg", "\"A_Color.png\" is used in its place"),
        ("A_Height.png", "height maps are not drawn"),
        ("A_Metallic.png", "damaged"),
        ("A_Normal.exr", "not a PNG"),
        ("A_Roughness.png", "Git LFS"),
        ("A_Sparkle.png", "does not say which map"),
    ];
    assert_eq!(found.len(), wanted.len(), "{found:#?}");
    for (warning, (file, reason)) in found.iter().zip(wanted) {
        assert!(warning.contains(file) && warning.contains(reason), "{warning}");
    }
}

#[test]
fn a_set_with_no_colour_map_has_a_warning() {
    let found = warnings(folder_of("A_Roughness.png, A_Color.tga").path());
    assert!(matches!(&found[..], [set, tga] if set.contains("no colour map") && tga.contains("A_Color.tga")));
}
