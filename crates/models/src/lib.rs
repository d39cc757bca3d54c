//! Provider wire formats as one stream of events.
