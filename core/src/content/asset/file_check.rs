//! Checking that the files of a project's models can be used.

use std::path::Path;

use super::error::GltfError;
use super::outline::Outline;
use super::uri::{Uri, lfs_pointer, read_start, unreadable};
use super::{ModelLoader, OpenModel};
use crate::content::project::{CatalogEntry, Project};
use crate::content::texture;
use crate::format::problem::Problem;
use crate::format::text::{printable, printable_path, quoted};
use crate::save::is_lfs_pointer;
use crate::save::path::{folder_of, has_extension};

/// An image of such a format is an alternative to another that the model also has, so it is never read.
const UNREAD_IMAGES: [&str; 2] = ["dds", "avif"];

/// Follows a model to its buffers and images. It reads the model's JSON, and only the start of the other files.
///
/// A model with more JSON than `budget`, in bytes, is passed over.
pub(crate) fn file_problems(project: &Project, model: &CatalogEntry, budget: &mut u64) -> Vec<Problem> {
    let path = project.model_path(model);
    if !path.is_file() {
        let message = format!("the file of the model {} is missing; a box stands in for it", quoted(&model.name));
        return vec![Problem::warning(message).with_help(format!("put it back at {}", printable_path(&path)))];
    }
    match project.outlines().get(&path, budget).as_deref() {
        Some(Ok(outline)) => side_file_problems(model, folder_of(&path), outline),
        Some(Err(error)) => vec![unusable(model, &error.cause, error.help)],
        None => Vec::new(),
    }
}

fn side_file_problems(model: &CatalogEntry, folder: &Path, outline: &Outline) -> Vec<Problem> {
    let mut problems = Vec::new();
    let buffers = outline.buffers.iter().map(|(uri, length)| (uri, Some(*length)));
    for (uri, buffer_length) in buffers.chain(outline.images.iter().map(|uri| (uri, None))) {
        let problem = match (Uri::parse(uri, folder), buffer_length) {
            (Err(error), _) => Some(unusable(model, &error.cause, error.help)),
            (Ok(Uri::Embedded(_)), _) => None,
            (Ok(Uri::SideFile(side)), Some(length)) => {
                check_length(folder, &side, length).err().map(|error| unusable(model, &error.cause, error.help))
            }
            (Ok(Uri::SideFile(side)), None) => {
                check_image(folder, &side).err().map(|error| lost_image(model, &error.cause, error.help))
            }
        };
        problems.extend(problem.filter(|problem| problems.last() != Some(problem)));
    }
    problems
}

fn check_length(folder: &Path, side: &Path, needed: u64) -> Result<(), GltfError> {
    let (start, length) = read_start(&folder.join(side)).map_err(|error| unreadable(side, &error))?;
    if is_lfs_pointer(&start) {
        return Err(lfs_pointer(side));
    }
    if length < needed {
        return Err(GltfError::cut_off(&format!("\"{}\"", side.display()), length as usize, needed));
    }
    Ok(())
}

fn check_image(folder: &Path, side: &Path) -> Result<(), GltfError> {
    if UNREAD_IMAGES.iter().any(|extension| has_extension(side, extension)) {
        return Ok(());
    }
    check_length(folder, side, 0)?;
    texture::check_image_file(&folder.join(side)).map_err(|cause| {
        GltfError::new(format!("\"{}\" cannot be read: {cause}", side.display()), "Save or export that image again")
    })
}

/// Reads a whole model, to find the damage that [`file_problems`] cannot see: in its triangles, and in the images that
/// it embeds. `entries` are the model or some of its pieces, which share its file.
pub(crate) fn content_problems(project: &Project, model: &CatalogEntry, entries: &[&CatalogEntry]) -> Vec<Problem> {
    let open = match ModelLoader::default().open(project, model) {
        Ok(open) => open,
        Err(error) => return vec![unusable(model, &error.cause, &error.help)],
    };
    let damage = entries.iter().find_map(|entry| open.shapes(entry).err());
    let damage = damage.map(|error| unusable(model, &error.cause, &error.help));
    damage.into_iter().chain(image_problems(model, &open)).collect()
}

fn image_problems(model: &CatalogEntry, open: &OpenModel) -> Vec<Problem> {
    let materials = open.materials();
    let problems = materials.images.iter().filter_map(|image| {
        let cause = image.bytes.clone().and_then(|bytes| texture::check_image(&bytes)).err()?;
        Some(lost_image(model, &format!("\"{}\" cannot be read: {cause}", image.name), "Export the model again"))
    });
    problems.collect()
}

fn unusable(model: &CatalogEntry, cause: &str, help: &str) -> Problem {
    warning(model, "cannot be used, so a box stands in for it", cause, help)
}

fn lost_image(model: &CatalogEntry, cause: &str, help: &str) -> Problem {
    warning(model, "loses a texture", cause, help)
}

/// `help` is a sentence of an [`AssetError`](super::AssetError), and a problem's starts in lower case.
fn warning(model: &CatalogEntry, outcome: &str, cause: &str, help: &str) -> Problem {
    let message = format!("the model {} ({}) {outcome}: {cause}", quoted(&model.name), model.source);
    let mut help = help.to_owned();
    if let Some(first) = help.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    Problem::warning(printable(&message)).with_help(help)
}
