"""The man page and bash completion, made from what `wesp --help` prints."""
