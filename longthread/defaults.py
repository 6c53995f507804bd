"""Constants that the command line needs before anything heavy is imported."""

DEFAULT_USER = "default"
