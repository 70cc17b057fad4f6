//! The Agent Skill that teaches the loop.

use std::path::Path;

use super::edit::Edit;
use super::hosts::Host;
use crate::model::Result;

const SKILL: &str = include_str!("../../../skills/afterimage/SKILL.md");

/// Adds it where these hosts look for skills, or without one where any does. A skill that is there may have been edited.
pub fn add(project: &Path, hosts: &[Host], edits: &mut Vec<Edit>) -> Result<()> {
    let is_for_others = hosts.iter().any(|host| !matches!(host, Host::ClaudeCode | Host::ClaudeDesktop));
    for (folder, is_wanted) in [(".claude", hosts.contains(&Host::ClaudeCode)), (".agents", is_for_others)] {
        let path = project.join(folder).join("skills/afterimage/SKILL.md");
        if (is_wanted || hosts.is_empty()) && !path.exists() {
            let edit = Edit::of(edits, &path)?;
            edit.change(SKILL.into(), "the skill that teaches an agent the loop");
        }
    }
    Ok(())
}
