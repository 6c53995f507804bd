"""Flow definitions and the engine that runs them. Pure: no model and no database."""
