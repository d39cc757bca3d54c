//! Boundaries, the processes in them, and their proxy.
