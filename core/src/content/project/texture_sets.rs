//! Finding texture sets: the folders of images under `Content/Materials`.

use std::path::PathBuf;

use super::Project;
use crate::content::texture::resolution_rank;

impl Project {
    /// The names of the texture sets under `Content/Materials`, sorted.
    pub fn texture_sets(&self) -> Vec<String> {
        let mut names: Vec<String> = self.texture_folders().into_iter().map(|(name, _)| name).collect();
        names.dedup();
        names
    }

    /// The folder of a texture set: `<name>`, or `<name>_2K-PNG` and the like as ambientCG ships them.
    /// Among several resolutions, it picks the smallest that is at least 2K, or else the largest.
    #[doc(hidden)]
    pub fn texture_set_folder(&self, name: &str) -> Option<PathBuf> {
        self.texture_folders().into_iter().find(|(set, _)| set == name).map(|(_, folder)| folder)
    }

    /// Each texture set's name and folder, sorted.
    pub(crate) fn texture_set_folders(&self) -> Vec<(String, PathBuf)> {
        let mut folders = self.texture_folders();
        folders.dedup_by(|(name, _), (earlier, _)| name == earlier);
        folders
    }

    /// Each folder with the name of its set, sorted by name and then with the preferred resolution first.
    fn texture_folders(&self) -> Vec<(String, PathBuf)> {
        let entries = std::fs::read_dir(self.content_folder().join("Materials")).into_iter().flatten().flatten();
        let ranked = |entry: std::fs::DirEntry| {
            let folder = entry.file_name();
            let (name, side) = parse_folder_name(folder.to_str()?);
            Some((name.to_owned(), resolution_rank(side), entry.path()))
        };
        let mut folders: Vec<_> = entries.filter(|entry| entry.path().is_dir()).filter_map(ranked).collect();
        folders.sort();
        folders.into_iter().map(|(name, _, folder)| (name, folder)).collect()
    }
}

/// Splits a folder's name into its set's name and resolution: `Tiles101_4K-PNG` is the set `Tiles101`, 4,096 texels
/// across. A folder with no such suffix has the name of its set.
fn parse_folder_name(folder: &str) -> (&str, Option<u32>) {
    let side = |suffix: &str| {
        let (size, format) = suffix.split_once('-').unwrap_or((suffix, "PNG"));
        ["PNG", "JPG", "JPEG"].into_iter().find(|known| format.eq_ignore_ascii_case(known))?;
        match size.strip_suffix(['K', 'k']) {
            Some(thousands) => thousands.parse::<u32>().ok()?.checked_mul(1024),
            None => size.parse().ok().filter(|_| suffix.contains('-')),
        }
    };
    if let Some((name, suffix)) = folder.rsplit_once('_')
        && let Some(side) = side(suffix)
    {
        return (name, Some(side));
    }
    (folder, None)
}
