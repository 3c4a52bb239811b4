//! What is wrong with a texture set, and which of its images are not used.

use std::path::Path;

use super::decode::{UNKNOWN_FORMAT, check_image_file};
use super::map_name::Role;
use super::set::{SetImage, TextureSet};
use crate::format::problem::Problem;
use crate::format::text::quoted;

const NAMING: &str = "end each map's name as in `_BaseColor`, `_Normal`, `_Roughness`, `_Metallic`, `_AO` or `_ORM`";

/// Warnings about the set in `folder`, which have no place yet. Only the images' headers are read.
pub fn check_texture_set(folder: &Path) -> Vec<Problem> {
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let subject = format!("the texture set {}", quoted(&folder_name));
    let set = match TextureSet::open(folder) {
        Ok(set) => set,
        Err(error) => return vec![Problem::warning(format!("{subject} cannot be read: {error}"))],
    };
    let mut problems = Vec::new();
    if set.color().is_none() {
        problems.push(Problem::warning(format!("{subject} has no colour map, so it is plain grey")).with_help(
            "end the name of a PNG, JPEG, WebP or KTX2 image in `_Color`, `_BaseColor`, `_Albedo` or `_diff`",
        ));
    }
    let shown = |image: &SetImage| quoted(&image.path.strip_prefix(folder).unwrap_or(&image.path).to_string_lossy());
    for image in &set.images {
        let about = |what: String| Problem::warning(format!("{} in {subject} {what}", shown(image)));
        let unused = |why: &str| about(format!("is not used: {why}"));
        let chosen: Vec<&SetImage> = image.slots().into_iter().filter_map(|slot| set.chosen(slot)).collect();
        problems.push(match (image.reading.as_ref().map(|reading| reading.role), chosen.first()) {
            _ if chosen.iter().any(|chosen| chosen.path == image.path) => match check_image_file(&image.path) {
                Ok(()) => continue,
                Err(cause) => about(format!("cannot be used: {cause}")),
            },
            (Some(Role::Preview), _) => continue,
            (None, _) => unused("its name does not say which map it is").with_help(NAMING),
            (Some(Role::Unsupported(kind)), _) => unused(&format!("{kind} maps are not drawn")),
            (_, Some(chosen)) if is_other_resolution(image, chosen) => continue,
            (_, Some(chosen)) if set.is_of_another_material(image) => {
                let problem = unused(&format!("{} is used in its place", shown(chosen)));
                problem.with_help("give each material a folder of its own")
            }
            (_, Some(chosen)) => unused(&format!("{} is used in its place", shown(chosen))),
            (_, None) if image.format.is_none() => unused(UNKNOWN_FORMAT).with_help("save it as a PNG"),
            (_, None) => unused("it belongs to another material").with_help("give each material a folder of its own"),
        });
    }
    problems
}

fn is_other_resolution(image: &SetImage, chosen: &SetImage) -> bool {
    image.name.side != chosen.name.side && image.name.whole() == chosen.name.whole()
}
