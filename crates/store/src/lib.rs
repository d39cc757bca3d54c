//! Every query and migration, for SQLite and PostgreSQL.
