//! One file interface, and the folder behind it.
