"""Tables, migrations, locks and the checkpointer, for SQLite and Postgres."""
