//! Decides what an unfinished merge goes on from: the three versions in git's index, or the file as it is now.

use std::path::Path;

use super::choice_file::{ChoiceFile, Progress};
use crate::authoring::git::{Repository, Unmerged};
use crate::authoring::merge::{
    Choices, MarkedText, MarkerStyle, MergeInputs, Mergeable, Merged, PendingMerge, Version, Versions, Views,
    version_name,
};
use crate::format::json::decode;
use crate::format::problem::{Problem, Problems};

/// How the file on disk relates to its merge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It holds the merge, with the choices made so far.
    Merged,
    /// It holds git's merge by lines, or just our side: git has no driver for it, or could not run ours.
    NotMerged,
    /// It has been edited, and has no markers to say what is still open. Saving the merge would undo the edits.
    Edited,
}

pub struct Source {
    pub pending: Box<dyn PendingMerge + Send>,
    pub choices: Choices,
    pub state: State,
    /// `None` for a merge that is kept without markers.
    pub style: Option<MarkerStyle>,
    choice_file: Option<ChoiceFile>,
}

impl Source {
    /// `None` if the file has no markers, and git does not list it as unmerged.
    pub fn find(
        path: &Path,
        bytes: &[u8],
        in_git: Option<(Repository, Unmerged)>,
        anew: bool,
    ) -> Result<Option<Self>, Problems> {
        let marked = MarkedText::parse(bytes);
        match in_git {
            Some((repository, file)) if file.objects.ours.is_some() && file.objects.theirs.is_some() => {
                let marked = if anew { marked.unwrap_or_default() } else { marked? };
                Self::in_git(&repository, &file, bytes, marked, anew).map(Some)
            }
            _ => marked?.map(|marked| Self::from_markers(marked, path)).transpose(),
        }
    }

    fn new(pending: Box<dyn PendingMerge + Send>, state: State, style: MarkerStyle) -> Self {
        Self { pending, choices: Choices::default(), state, style: Some(style), choice_file: None }
    }

    fn from_markers(marked: MarkedText, name: &Path) -> Result<Self, Problems> {
        let style = marked.style;
        if !marked.labels.is_empty() {
            return Ok(Self::new(Views::read(marked, name)?, State::Merged, style));
        }
        // In git's `diff3` style, the markers hold all three versions.
        let pending = match style.shows_base.then(|| merge_of_views(marked.views.base.as_bytes(), &marked, name)) {
            Some(Ok(inputs)) => Box::new(inputs),
            _ => Views::read(marked, name)?,
        };
        Ok(Self::new(pending, State::NotMerged, style))
    }

    fn in_git(
        repository: &Repository,
        file: &Unmerged,
        bytes: &[u8],
        marked: Option<MarkedText>,
        anew: bool,
    ) -> Result<Self, Problems> {
        let name = &file.path;
        let blobs = repository.read_versions(file)?;
        let choice_file = ChoiceFile::of(repository, name, blobs.as_ref().map(Vec::as_slice))?;
        let contents = blobs.clone().try_map(|blob| repository.content_of(blob, name))?;
        let inputs = MergeInputs::parse(contents.as_ref().map(Vec::as_slice), |version| version_name(name, version));
        let inputs = match (inputs, &marked) {
            (Ok(inputs), _) => inputs,
            (Err(problems), None) => return Err(problems),
            // The user may have mended the broken version between the markers.
            (Err(problems), Some(_)) => return marked.and_then(|it| Self::from_markers(it, name).ok()).ok_or(problems),
        };
        let our_bytes = inputs.ours.to_bytes();
        let style = marked.as_ref().map_or_else(|| repository.marker_style(name, None, bytes), |marked| marked.style);
        let stored = choice_file.load();
        let mut source = Self::new(Box::new(inputs), State::NotMerged, style);

        // Stored choices count only while the file reflects them: the merge may have been aborted and started again.
        let parsed = Mergeable::parse(bytes, name);
        let canonical = parsed.as_ref().ok().map(Mergeable::to_bytes);
        let text = decode(bytes).unwrap_or_default();
        let had_markers = marked.is_some() || stored.as_ref().is_some_and(|stored| stored.has_markers);
        source.style = source.style.filter(|_| had_markers);
        let stored = stored.map(|stored| stored.choices).filter(|choices| *choices != Choices::default());
        let reproduces_file = |choices: &Choices| {
            let written = source.pending.merge(choices).and_then(|merged| source.to_file(&merged, choices));
            written.is_ok_and(|written| written == canonical.as_deref().unwrap_or(text.as_bytes()))
        };
        if let Some(choices) = stored.iter().chain([&Choices::default()]).find(|choices| reproduces_file(choices)) {
            source.choices = choices.clone();
            source.state = State::Merged;
        } else if let Some(marked) = marked.filter(|_| !anew) {
            if !marked.labels.is_empty() {
                source = Self::from_markers(marked, name)?;
            } else if !is_untouched_line_merge(repository, &blobs, &marked) {
                let advice = Problem::error("the file has been edited since git merged it by lines")
                    .with_help("mend it, or pass --force to `jarvig resolve` to merge anew without those edits");
                let inputs = merge_of_views(&contents.base, &marked, name);
                source.pending = Box::new(inputs.map_err(|it| it.into_iter().chain([advice]).collect::<Problems>())?);
            }
        } else if had_markers && !anew && !source.lacks_their_work(canonical.as_deref(), &our_bytes) {
            // The user has settled the last hunks by hand.
            source = Self::new(Views::settled(parsed?), State::Merged, style);
        } else if had_markers || canonical == Some(our_bytes) {
            source.style = Some(style);
        } else {
            source.choices = stored.unwrap_or_default();
            source.state = if anew { State::NotMerged } else { State::Edited };
        }
        Ok(Self { choice_file: Some(choice_file), ..source })
    }

    /// Whether the file is just our version, though the merge would bring in more than that.
    fn lacks_their_work(&self, file: Option<&[u8]>, ours: &[u8]) -> bool {
        let merge = || self.pending.merge(&Choices::default());
        file == Some(ours) && merge().is_ok_and(|merged| merged.result.to_bytes() != ours)
    }

    pub fn to_file(&self, merged: &Merged<Mergeable>, choices: &Choices) -> Result<Vec<u8>, Problems> {
        match self.style {
            Some(style) => self.pending.to_file(merged, choices, style),
            None => Ok(merged.result.to_bytes()),
        }
    }

    /// Notes that the file now holds these choices.
    pub fn record(&mut self, choices: Choices) {
        if let Some(choice_file) = &self.choice_file {
            // The file is saved. Without the note, the next run goes by its markers, or takes it as edited.
            choice_file.store(&Progress { choices: choices.clone(), has_markers: self.style.is_some() }).ok();
        }
        self.choices = choices;
        self.state = State::Merged;
    }
}

/// Merges the two sides of git's own markers again. What git or the user has settled is the same in both, and stays.
fn merge_of_views(base: &[u8], marked: &MarkedText, name: &Path) -> Result<MergeInputs, Problems> {
    let files = Versions { base, ..marked.views.as_ref().map(String::as_bytes) };
    MergeInputs::parse(files, |it| if it == Version::Base { version_name(name, it) } else { name.to_owned() })
}

fn is_untouched_line_merge(repository: &Repository, blobs: &Versions<Vec<u8>>, marked: &MarkedText) -> bool {
    let is_same = |text: Vec<u8>| MarkedText::parse(&text).ok().flatten().is_some_and(|it| it.has_same_sides(marked));
    repository.line_merges(blobs).any(is_same)
}
