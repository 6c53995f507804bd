"""The chat page, its HTTP API and the OpenAI-compatible endpoint. Needs the "server" extra."""
