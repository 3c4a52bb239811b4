//! Every link of the manual leads to a file, and to a heading if it names one.

use super::{read, repository};

/// The fragment that links to a heading, as GitHub makes it.
fn anchor(heading: &str) -> String {
    let kept = |character: &char| character.is_alphanumeric() || "-_".contains(*character);
    heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-").chars().filter(kept).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let folders = ["", "docs", "docs/architecture", "spec"].map(|folder| repository(folder).read_dir().unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let (mut links, mut broken) = (0, Vec::new());
    for page in files.filter(|file| file.extension().is_some_and(|extension| extension == "md")) {
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in targets.filter(|link| !link.contains("://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_named = |line: &str| line.starts_with('#') && anchor(line) == fragment;
            if !file.exists() || !(fragment.is_empty() || read(&file).lines().any(is_named)) {
                broken.push(format!("{}: {link}", page.display()));
            }
            links += 1;
        }
    }
    assert!(links > 0 && broken.is_empty(), "{broken:#?}");
}
