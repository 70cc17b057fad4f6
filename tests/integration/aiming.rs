//! An action does what it says, or refuses.
