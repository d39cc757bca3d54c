//! Says when and where a run is advanced.
