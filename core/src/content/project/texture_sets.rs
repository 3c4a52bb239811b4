//! The folders of images under `Content/Materials`.

use std::path::PathBuf;

use super::Project;

/// The renderer halves a texture until it is no larger than this.
pub const TEXTURE_SIDE: u32 = 2048;

impl Project {
    /// The names of the texture sets under `Content/Materials`, sorted.
    pub fn texture_sets(&self) -> Vec<String> {
        let mut names: Vec<String> = self.texture_folders().into_iter().map(|(name, _)| name).collect();
        names.dedup();
        names
    }

    /// The folder of a texture set: `<name>`, or `<name>_2K-PNG` and the like as ambientCG ships them.
    /// Of several resolutions it is the smallest that loses no detail on screen.
    #[doc(hidden)]
    pub fn texture_set_folder(&self, name: &str) -> Option<PathBuf> {
        self.texture_folders().into_iter().find(|(held, _)| held == name).map(|(_, folder)| folder)
    }

    fn texture_folders(&self) -> Vec<(String, PathBuf)> {
        let entries = std::fs::read_dir(self.content_folder().join("Materials")).into_iter().flatten().flatten();
        let ranked = |entry: std::fs::DirEntry| {
            let folder = entry.file_name();
            let (name, side) = texture_set_edition(folder.to_str()?);
            let side = side.unwrap_or(TEXTURE_SIDE);
            Some((name.to_owned(), (TEXTURE_SIDE.saturating_sub(side), side), entry.path()))
        };
        let mut folders: Vec<_> = entries.filter(|entry| entry.path().is_dir()).filter_map(ranked).collect();
        folders.sort();
        folders.into_iter().map(|(name, _, folder)| (name, folder)).collect()
    }
}

/// `Tiles101_4K-PNG` is the set `Tiles101`, 4,096 texels across. Any other folder's name is its set's.
fn texture_set_edition(folder: &str) -> (&str, Option<u32>) {
    let side = |suffix: &str| {
        let (size, format) = suffix.split_once('-').unwrap_or((suffix, "PNG"));
        ["PNG", "JPG", "JPEG"].into_iter().find(|known| format.eq_ignore_ascii_case(known))?;
        match size.strip_suffix(['K', 'k']) {
            Some(thousands) => thousands.parse::<u32>().ok()?.checked_mul(1024),
            None => size.parse().ok().filter(|_| suffix.contains('-')),
        }
    };
    folder.rsplit_once('_').and_then(|(name, suffix)| Some((name, Some(side(suffix)?)))).unwrap_or((folder, None))
}
