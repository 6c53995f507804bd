"""Chat models: choosing them, calling them, and caching what they read on every turn."""
