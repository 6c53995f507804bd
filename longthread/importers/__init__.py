"""Reading chat histories into the memory, and writing a user's memory out."""
