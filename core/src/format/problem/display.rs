//! Problems as a terminal shows them.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Place, Problem, Problems, Severity};
use crate::format::text::{printable, printable_path, quoted};

impl Problem {
    /// As [`Display`](fmt::Display), in a terminal's colours.
    pub(crate) fn to_colored_string(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        let file = self.file.as_deref().map(printable_path);
        let source = file.as_deref().unwrap_or("<text>");
        match (&self.place, &file) {
            (Some(place), _) => group = group.element(excerpt(source, place, AnnotationKind::Primary, None)),
            (None, Some(file)) => group = group.element(Origin::path(file)),
            (None, None) => {}
        }
        if let Some(first) = &self.first_place {
            group = group.element(excerpt(source, first, AnnotationKind::Context, Some("first used here")));
        }
        if let Some(entity) = self.entity {
            let name = quoted(self.entity_name.as_deref().unwrap_or_default());
            group = group.element(Level::NOTE.message(format!("in entity {name} ({entity})")));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        // The renderer counts columns in the excerpt, which may be only a window on a long line.
        [&self.place, &self.first_place].into_iter().flatten().fold(renderer.render(&[group]), |text, place| {
            let heading = |column| format!("{source}:{}:{column}\n", place.line);
            text.replacen(&heading(place.excerpt[..place.span.start].chars().count() + 1), &heading(place.column), 1)
        })
    }
}

fn excerpt<'a>(
    source: &'a str,
    place: &'a Place,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, Annotation<'a>> {
    let mark = kind.span(place.span.clone()).label(label);
    Snippet::source(&place.excerpt).path(source).line_start(place.line).annotation(mark)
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
