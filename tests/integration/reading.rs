//! Text counts only if the app showed it, and is absent only if all could be read.
