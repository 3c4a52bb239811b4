//! Reads a file with conflict markers, ours or git's own.

use std::path::Path;

use foldhash::HashSet;
use uuid::Uuid;

use super::{MarkerStyle, label};
use crate::authoring::merge::conflict::{Conflict, Side};
use crate::authoring::merge::mergeable::Mergeable;
use crate::authoring::merge::versions::{Sides, Version, Versions};
use crate::format::json::decode;
use crate::format::problem::{Problem, ProblemCollector, Problems};

pub struct MarkedText {
    /// The text with one version of every hunk. The other lines are blank, so that errors have the file's line numbers.
    pub views: Versions<String>,
    /// The open conflicts that the markers name, once each. Git's own markers name none.
    pub labels: Vec<Conflict>,
    /// Those that they name as latent.
    pub latent: Vec<Conflict>,
    /// The entities whose deletion has been chosen, but that an open conflict still keeps.
    pub overruled: HashSet<Uuid>,
    pub style: MarkerStyle,
}

/// A line that is a marker. No line of valid JSON starts with one of their characters.
struct Marker<'t> {
    character: char,
    size: usize,
    label: &'t str,
}

impl<'t> Marker<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let character = line.chars().next().filter(|first| matches!(first, '<' | '|' | '=' | '>'))?;
        let rest = line.trim_start_matches(character);
        let is_marker = rest.chars().next().is_none_or(char::is_whitespace);
        is_marker.then(|| Self { character, size: line.len() - rest.len(), label: rest.trim() })
    }
}

struct OpenHunk<'t> {
    at: usize,
    first: Marker<'t>,
    section: Version,
}

impl MarkedText {
    /// `None` if there are no markers. It fails if they are not in whole sets.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>, Problems> {
        let Ok(text) = decode(bytes) else { return Ok(None) };
        if !text.lines().any(|line| Marker::parse(line).is_some()) {
            return Ok(None);
        }
        let style = MarkerStyle::new(MarkerStyle::USUAL_SIZE, false, text.as_bytes());
        let mut marked = Self {
            views: Versions::default(),
            labels: Vec::new(),
            latent: Vec::new(),
            overruled: HashSet::default(),
            style,
        };
        marked.read_lines(&text).map_err(|(at, message)| {
            let help =
                "a conflict has three markers, of `<`, `=` and `>`: put back the missing one, or remove them all";
            let mut findings = ProblemCollector::default();
            findings.add(at, Problem::error(message).with_help(help));
            findings.locate(&text)
        })?;
        if marked.labels.is_empty() {
            // What they waited for has been settled by hand.
            marked.labels.append(&mut marked.latent);
        }
        Ok(Some(marked))
    }

    /// An error is a byte offset and a message.
    fn read_lines(&mut self, text: &str) -> Result<(), (usize, &'static str)> {
        let mut ids = HashSet::default();
        let mut hunk: Option<OpenHunk> = None;
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            // Markers of another size are from an inner merge, and part of the text.
            let marker = Marker::parse(line).filter(|it| hunk.as_ref().is_none_or(|hunk| hunk.first.size == it.size));
            let Versions { base, ours, theirs } = &mut self.views;
            for (view, version) in [(base, Version::Base), (ours, Version::Ours), (theirs, Version::Theirs)] {
                let has_line = marker.is_none() && hunk.as_ref().is_none_or(|hunk| hunk.section == version);
                view.push_str(if has_line { line } else { "\n" });
            }
            match (marker, &mut hunk) {
                (None, _) => {}
                (Some(first @ Marker { character: '<', .. }), None) => {
                    self.style.size = first.size;
                    hunk = Some(OpenHunk { at, first, section: Version::Ours });
                }
                (Some(Marker { character: '|', .. }), Some(open)) if open.section == Version::Ours => {
                    self.style.shows_base = true;
                    open.section = Version::Base;
                }
                (Some(Marker { character: '=', .. }), Some(open)) if open.section != Version::Theirs => {
                    open.section = Version::Theirs;
                }
                (Some(last @ Marker { character: '>', .. }), Some(open)) if open.section == Version::Theirs => {
                    if let Some((conflict, notes)) = label::read(Sides { ours: open.first.label, theirs: last.label }) {
                        let list = if notes.is_latent { &mut self.latent } else { &mut self.labels };
                        list.extend(ids.insert(conflict.id).then_some(conflict));
                        self.overruled.extend(notes.overruled);
                    }
                    hunk = None;
                }
                (Some(_), _) => return Err((at, "this is one of git's conflict markers, but it is out of place")),
            }
            at += line.len();
        }
        hunk.map_or(Ok(()), |open| Err((open.at, "the conflict markers that begin here never end")))
    }

    /// The file with one side of every hunk.
    pub fn parse_view(&self, side: Side, name: &Path) -> Result<Mergeable, Problems> {
        let explain = |mut problem: Problem| {
            problem.message = format!("with `{side}` between all conflict markers: {}", problem.message);
            problem
        };
        let text = side.pick(&self.views.ours, &self.views.theirs);
        Mergeable::parse(text.as_bytes(), name).map_err(|problems| problems.into_iter().map(explain).collect())
    }

    /// Whether each side has the same lines in both, wherever the markers are.
    pub fn has_same_sides(&self, other: &Self) -> bool {
        fn lines(view: &str) -> impl Iterator<Item = &str> {
            view.lines().filter(|line| !line.is_empty())
        }
        lines(&self.views.ours).eq(lines(&other.views.ours)) && lines(&self.views.theirs).eq(lines(&other.views.theirs))
    }
}
