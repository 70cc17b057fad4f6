//! No password reaches a reply or a file.
