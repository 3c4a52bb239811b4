//! Finding and importing the file of a level's sky.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Project;
use crate::format::problem::Problem;
use crate::format::text::{closest_match, quoted};
use crate::level::component::{Sky, SkyKind};
use crate::level::document::{Checker, Site};
use crate::save::path::{has_extension, with_canonical_folder};
use crate::save::{Expected, SaveRequest, is_lfs_file, read_file};

const NOT_AN_IMAGE: &str = "it is not an .hdr or .exr file";

/// Whether the path ends as a sky's image does.
pub fn is_sky_image(path: impl AsRef<Path>) -> bool {
    Sky::IMAGE_EXTENSIONS.iter().any(|extension| has_extension(path.as_ref(), extension))
}

/// The file that a [`Sky`] names. The error is a clause about it: "it is not in the project".
pub fn sky_image_file(project: Option<&Project>, image: &str) -> Result<PathBuf, String> {
    let project = project.ok_or("the level is in no project")?;
    let file = project.resolve(image).canonicalize().map_err(|error| match error.kind() {
        ErrorKind::NotFound => "it is not in the project".to_owned(),
        _ => format!("it cannot be read ({error})"),
    })?;
    // The content folder may itself be a link, to another disk.
    let mut homes = [project.folder().to_owned(), project.content_folder()].into_iter();
    if !homes.any(|home| home.canonicalize().is_ok_and(|home| file.starts_with(home))) {
        Err("it is a link that leads out of the project".to_owned())
    } else if !file.is_file() {
        Err("it is not a file".to_owned())
    } else if !is_sky_image(image) {
        Err(NOT_AN_IMAGE.to_owned())
    } else {
        Ok(file)
    }
}

/// Copies an image to `Content/Skies`, unless it is in the project already. Returns its path, as a level spells it. A
/// different file of the same name is left alone. The error is a clause about the file.
pub fn import_sky_image(project: &Project, file: &Path) -> Result<String, String> {
    if !is_sky_image(file) {
        return Err(NOT_AN_IMAGE.to_owned());
    }
    let content = project.content_folder();
    let in_content = content.canonicalize().ok().and_then(|canonical| {
        project.relative(&content.join(with_canonical_folder(file).strip_prefix(canonical).ok()?))
    });
    if let Some(path) = in_content.filter(|path| sky_image_file(Some(project), path).is_ok()) {
        return Ok(path);
    }
    let bytes = read_file(file).map_err(|problems| problems[0].message.clone())?;
    let [stem, extension] = [file.file_stem(), file.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
    let stem = stem.trim_start_matches('.').replace([':', '\\'], "_");
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    let mut copies =
        [stem.clone()].into_iter().chain(numbered).map(|it| content.join(format!("Skies/{it}.{extension}")));
    let is_free = |copy: &Path| copy.symlink_metadata().is_err();
    let is_same = |copy: &Path| copy.is_file() && read_file(copy).is_ok_and(|present| present == bytes);
    let copy = copies.find(|copy| is_free(copy) || is_same(copy)).expect("there is no last number");
    if is_free(&copy) {
        let request = SaveRequest { anchor: Some(project.folder()), ..SaveRequest::file(&copy, &bytes) };
        SaveRequest { expected: Expected::Nothing, ..request }.run().map_err(|error| error.to_string())?;
    }
    project.relative(&copy).ok_or_else(|| "a level cannot name it".to_owned())
}

/// Warns if the sky is an image that cannot be found.
pub(super) fn check(checker: &mut Checker, project: Option<&Project>) {
    let sky = &checker.scene.settings().sky;
    if sky.kind != SkyKind::Image {
        return;
    }
    let site = Site::Header(&["world_settings", "sky", "image"]);
    let message = match sky_image_file(project, &sky.image) {
        Ok(file) if is_lfs_file(&file) => {
            let message = format!("the sky's image {} is a Git LFS pointer", quoted(&sky.image));
            let problem = Problem::warning(format!("{message}; the gradient stands in for it"));
            return checker.report(site, problem.with_help("run `git lfs pull` to fetch it"));
        }
        Ok(_) => return,
        Err(_) if sky.image.is_empty() => "the sky is an image, but names none".to_owned(),
        Err(cause) => format!("the sky's image {} cannot be used: {cause}", quoted(&sky.image)),
    };
    let present = project.map(Project::asset_paths).unwrap_or_default();
    let others = present.iter().map(String::as_str).filter(|&path| is_sky_image(path) && path != sky.image);
    let help = match closest_match(&sky.image, others) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "put an .hdr or .exr file in the project, and name it as in `Content/Skies/meadow.hdr`".to_owned(),
    };
    let problem = Problem::warning(format!("{message}; the gradient stands in for it")).with_help(help);
    checker.report(site, problem);
}
