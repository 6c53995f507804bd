"""The archive, facts, recall and erasure. Imports no LangGraph."""
