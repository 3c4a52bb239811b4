//! The images of a texture set, named as ambientCG ships them: `Bricks076_2K-JPG_Color.jpg`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use jarvig_core::Project;
use jarvig_core::internal::text::{printable_path, quoted};

use crate::log::MISSING_FILE;

/// Which way a normal map's green channel points in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum GreenChannel {
    /// OpenGL and glTF.
    Up,
    /// DirectX.
    Down,
}

/// The images in a set's folder, by their role in lower case.
pub(super) struct TextureSet(BTreeMap<String, PathBuf>);

fn role_of(image: &Path) -> Option<String> {
    let extension = image.extension()?.to_str()?.to_ascii_lowercase();
    let role = image.file_stem()?.to_str()?.rsplit('_').next()?;
    (matches!(&*extension, "png" | "jpg" | "jpeg") && image.is_file()).then(|| role.to_ascii_lowercase())
}

impl TextureSet {
    fn open(folder: &Path) -> std::io::Result<Self> {
        let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
        // Of two files with one role, the PNG comes last and wins.
        paths.sort();
        Ok(Self(paths.into_iter().filter_map(|path| Some((role_of(&path)?, path))).collect()))
    }

    pub fn map(&self, role: &str) -> Option<PathBuf> {
        self.0.get(role).cloned()
    }

    /// The normal map and the direction of its green channel, which the file's name gives. The material's convention
    /// chooses between a GL and a DX file, and applies to a file that is only called `Normal`.
    pub fn normal(&self, convention: GreenChannel) -> Option<(PathBuf, GreenChannel)> {
        let mut choices = [("normalgl", GreenChannel::Up), ("normaldx", GreenChannel::Down), ("normal", convention)];
        if convention == GreenChannel::Down {
            choices.swap(0, 1);
        }
        choices.into_iter().find_map(|(role, green)| Some((self.map(role)?, green)))
    }
}

/// The texture sets that have been looked up. Failures are cached too, so that each is reported once.
#[derive(Default)]
pub(super) struct TextureSetCache(HashMap<String, Option<TextureSet>>);

impl TextureSetCache {
    /// Forgets the sets that are not in use, so that choosing one again reads its folder again.
    pub fn keep_only(&mut self, in_use: &HashSet<&str>) {
        self.0.retain(|name, _| in_use.contains(name.as_str()));
    }

    pub fn find(&mut self, project: Option<&Project>, name: &str) -> Option<&TextureSet> {
        self.0.entry(name.to_owned()).or_insert_with(|| open_or_warn(project, name)).as_ref()
    }
}

fn open_or_warn(project: Option<&Project>, name: &str) -> Option<TextureSet> {
    let outcome = format!("a grey stand-in is drawn for the texture set {}", quoted(name));
    let Some(folder) = project.and_then(|project| project.texture_set_folder(name)) else {
        let cause =
            project.map_or("the level belongs to no project", |_| "it is not in the project's Content/Materials");
        tracing::warn!(target: MISSING_FILE, "{outcome}: {cause}");
        return None;
    };
    let shown = printable_path(&folder);
    match TextureSet::open(&folder) {
        Ok(set) if set.map("color").is_some() => return Some(set),
        Ok(_) => tracing::warn!("{outcome}: {shown} has no PNG or JPEG whose name ends in _Color"),
        Err(error) => tracing::warn!("{outcome}: {shown} cannot be read: {error}"),
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set_of(files: &[&str]) -> TextureSet {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|file| fs::write(folder.path().join(file), "").unwrap());
        TextureSet::open(folder.path()).unwrap()
    }

    #[test]
    fn roles_are_found_in_any_case_and_other_files_are_not() {
        let set = set_of(&["Old_Wood_1K-JPG_Color.JPG", "roughness.jpeg", "Old_Wood_1K-JPG_Metalness.usdc"]);
        assert_eq!(set.0.keys().collect::<Vec<_>>(), ["color", "roughness"]);
    }

    #[test]
    fn a_normal_maps_name_outranks_the_materials_convention() {
        for convention in [GreenChannel::Up, GreenChannel::Down] {
            let read_as = |files| set_of(files).normal(convention).unwrap().1;
            assert_eq!(read_as(&["A_NormalDX.png", "A_NormalGL.png"]), convention);
            assert_eq!(read_as(&["A_NormalDX.png"]), GreenChannel::Down);
            assert_eq!(read_as(&["A_NormalGL.png"]), GreenChannel::Up);
            assert_eq!(read_as(&["A_Normal.png"]), convention);
        }
    }
}
