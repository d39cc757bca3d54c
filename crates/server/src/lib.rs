//! Routes, event streams, sign-in and the embedded web app.
