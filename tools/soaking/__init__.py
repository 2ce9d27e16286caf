"""The soak test: steady work that never repeats must take steady room."""
