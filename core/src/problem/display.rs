//! Problems as a terminal shows them.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Place, Problem, Problems, Severity};
use crate::text::{printable, printable_path, quoted};

impl Problem {
    /// As [`Display`](fmt::Display), in a terminal's colours.
    pub fn to_colored_string(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(location) = self.location() {
            group = group.element(annotate_snippets::Origin::path(location));
        }
        if let Some(place) = &self.place {
            group = group.element(excerpt(place).annotation(AnnotationKind::Primary.span(place.span.clone())));
        }
        if let Some(first) = &self.first_place {
            let mark = AnnotationKind::Context.span(first.span.clone()).label("first used here");
            group = group.element(excerpt(first).annotation(mark));
        }
        if let Some(entity) = self.entity {
            let name = quoted(self.entity_name.as_deref().unwrap_or_default());
            group = group.element(Level::NOTE.message(format!("in entity {name} ({entity})")));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        renderer.render(&[group])
    }

    /// Written here because the renderer would count columns in the excerpt, which may be a window on a long line.
    fn location(&self) -> Option<String> {
        let file = self.file.as_deref().map(printable_path);
        match (file, &self.place) {
            (Some(file), Some(place)) => Some(format!("{file}:{}:{}", place.line, place.column)),
            (None, Some(place)) => Some(format!("line {}, column {}", place.line, place.column)),
            (file, None) => file,
        }
    }
}

fn excerpt<T: Clone>(place: &Place) -> Snippet<'_, T> {
    Snippet::source(&place.excerpt).line_start(place.line)
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, problem) in self.iter().enumerate() {
            write!(out, "{}{problem}", if index == 0 { "" } else { "\n\n" })?;
        }
        Ok(())
    }
}

/// As `Display`, since `?` in `main` and `unwrap` show this form.
impl fmt::Debug for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
