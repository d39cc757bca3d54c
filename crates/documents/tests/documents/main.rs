//! Files that the tests make, read through the public functions.
